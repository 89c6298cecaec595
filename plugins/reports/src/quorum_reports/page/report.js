"use strict";
const buttons = [...document.querySelectorAll(".overview button")];
const search = document.getElementById("search");
const critic = document.getElementById("critic");
const findings = [...document.querySelectorAll("#findings article")].map((card) => ({
  card,
  text: card.textContent.toLowerCase(),
}));
const pressed = (button) => button.getAttribute("aria-pressed") === "true";

function filter() {
  const severities = buttons.filter(pressed).map((button) => button.value);
  const words = search.value.toLowerCase().split(/\s+/);
  let shown = 0;
  for (const { card, text } of findings) {
    const matches =
      (!severities.length || severities.includes(card.dataset.severity)) &&
      (!critic.value || critic.value === card.dataset.critic) &&
      words.every((word) => text.includes(word));
    card.hidden = !matches;
    shown += matches;
  }
  document.getElementById("shown").value = `Showing ${shown} of ${findings.length}`;
}

for (const button of buttons) {
  button.addEventListener("click", () => {
    button.setAttribute("aria-pressed", String(!pressed(button)));
    filter();
  });
}
search.addEventListener("input", filter);
critic.addEventListener("change", filter);
document.getElementById("filters").hidden = !findings.length;
filter();
