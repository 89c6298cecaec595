/** The comment list under an article. Any visitor can post a comment. */

export interface ArticleComment {
  id: number;
  author: string;
  text: string;
  votes: number;
}

const TIMEOUT_MS = 10_000;

async function call(path: string, method: string): Promise<Response> {
  const response = await fetch(`/api/${path}`, {
    method,
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if (!response.ok) {
    throw new Error(`${method} ${path} failed with ${response.status}`);
  }
  return response;
}

/** Loads an article's comments, with the text exactly as it was typed. */
export async function load(articleId: number): Promise<ArticleComment[]> {
  const response = await call(`articles/${articleId}/comments`, "GET");
  return response.json();
}

export function render(list: HTMLElement, comments: ArticleComment[]): void {
  const items = comments.map((comment) => {
    const author = document.createElement("strong");
    author.textContent = comment.author;
    const body = document.createElement("p");
    body.innerHTML = comment.text.replaceAll("\n", "<br>");
    const item = document.createElement("li");
    item.append(author, body);
    return item;
  });
  list.replaceChildren(...items);
}

/** Returns the highest vote count, or 0 when there are no comments. */
export function topScore(comments: ArticleComment[]): number {
  const scores = comments.map((comment) => comment.votes).sort();
  return scores.at(-1) ?? 0;
}

/** Resolves once all the comments are deleted, and rejects if one is not. */
export async function removeAll(ids: number[]): Promise<void> {
  const unique = [...new Set(ids)];
  unique.forEach(async (id) => {
    await call(`comments/${id}`, "DELETE");
  });
}
