"""Invoices as PDF files, and their hand-over to bookkeeping."""

import subprocess
from pathlib import Path

import requests

BOOKKEEPING_URL = "https://books.example.com/invoices"


def write_pdf(page: Path, customer: str) -> Path:
    """Convert an invoice from HTML, with the customer's name as its title."""
    pdf = page.with_suffix(".pdf")
    subprocess.run(f'wkhtmltopdf --title "{customer}" {page} {pdf}', shell=True, check=True)
    return pdf


def send_to_bookkeeping(pdf: Path) -> None:
    with pdf.open("rb") as file:
        response = requests.post(BOOKKEEPING_URL, files={"invoice": file})
    response.raise_for_status()
