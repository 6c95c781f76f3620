"""The pipeline as it is usually written, to measure ours against. It takes a JSON file of the known senders.

It reads every message in full, 100 at a time, and skips any that it cannot get. It has the model classify each message
from an unknown sender, then summarise and critique each AI issue in turn. It sends the digest and archives the issues.
"""

import base64
import html
import json
import os
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from email.message import EmailMessage
from email.utils import parseaddr
from pathlib import Path
from typing import Any, TypeVar

import httplib2
from google.oauth2.credentials import Credentials
from google_auth_httplib2 import AuthorizedHttp, Request
from googleapiclient.discovery import build
from googleapiclient.errors import HttpError
from more_itertools import chunked
from openai import OpenAI
from pydantic import BaseModel
from selectolax.lexbor import LexborHTMLParser

MODEL = "gpt-6-luna"  # the cheapest, for every call
BATCH = 100
PAUSE = 1
CLASSIFIED_AT_ONCE = 40
SUMMARISED_LENGTH = 1000
WRITE_RETRIES = 7  # enough to outlast a spent minute, so that a run under the quota still ends with a digest

CLASSIFY = """You sort e-mail. For each message, decide from its sender, subject and snippet whether it is a newsletter
about artificial intelligence or machine learning. Return the ids of those that are, and no others."""
SUMMARISE = """You write a weekly digest of AI newsletters for a busy technical reader. Summarise this issue in three or
four sentences. Lead with the most important development, name the companies and products involved, and keep any
figures exact. Leave out advertisements, greetings and calls to subscribe. Then say in one sentence why it matters, and
list up to three key points. Use only what the text says, and write plain prose without hype."""
CRITIQUE = """You are a sceptical editor who reviews summaries of AI newsletters before they go into a weekly digest.
Point out claims that sound like marketing, figures that lack a comparison, and anything that a practitioner would want
checked before acting on it. Consider who benefits from the story being told this way, and what it leaves out. Answer in
two or three sentences, in a direct and even tone, without repeating the summary."""

Answer = TypeVar("Answer", bound=BaseModel)


class BaselineClassification(BaseModel):
    ai_ids: list[str]


class BaselineSummary(BaseModel):
    summary: str
    why_it_matters: str
    key_points: list[str]


class BaselineCritique(BaseModel):
    critique: str


@dataclass(frozen=True)
class Email:
    id: str
    message_id: str
    sender: str
    subject: str
    snippet: str
    text: str

    @property
    def address(self) -> str:
        return parseaddr(self.sender)[1]


class Model:
    def __init__(self) -> None:
        self._client = OpenAI()
        self.tokens: Counter[str] = Counter()

    def ask(self, shape: type[Answer], instructions: str, data: object) -> Answer:
        reply = self._client.chat.completions.parse(
            model=MODEL,
            messages=[{"role": "system", "content": instructions}, {"role": "user", "content": json.dumps(data)}],
            response_format=shape,
            max_completion_tokens=1000,
        )
        assert reply.usage and reply.choices[0].message.parsed
        self.tokens.update(input=reply.usage.prompt_tokens, output=reply.usage.completion_tokens)
        return reply.choices[0].message.parsed


def run(is_ai: dict[str, bool]) -> dict[str, Any]:
    """`is_ai` holds the known addresses. The report lists messages as `newsdigest run --json` does."""
    credentials = sign_in()
    endpoint = {"api_endpoint": os.environ["NEWSDIGEST_GMAIL_URL"]}
    messages = build("gmail", "v1", credentials=credentials, client_options=endpoint).users().messages()
    model = Model()

    emails = read_all(messages, credentials, list_ids(messages))
    found = classify(model, [email for email in emails if email.address not in is_ai])
    issues = [email for email in emails if is_ai.get(email.address, email.id in found)]
    send(messages, [review(model, issue) for issue in issues])
    for batch in chunked(issues, BATCH):
        change = {"ids": [issue.id for issue in batch], "removeLabelIds": ["INBOX"]}
        messages.batchModify(userId="me", body=change).execute(num_retries=WRITE_RETRIES)

    outcomes = [{"message_id": each.message_id, "outcome": "digest" if each in issues else "keep"} for each in emails]
    return {"messages": outcomes, "model": MODEL, "tokens": model.tokens}


def sign_in() -> Credentials:
    credentials = Credentials(
        None,
        refresh_token=os.environ["GMAIL_REFRESH_TOKEN"],
        token_uri=os.environ["NEWSDIGEST_TOKEN_URL"],
        client_id=os.environ["GMAIL_CLIENT_ID"],
        client_secret=os.environ["GMAIL_CLIENT_SECRET"],
    )
    credentials.refresh(Request(httplib2.Http()))
    return credentials


def list_ids(messages: Any) -> list[str]:
    ids: list[str] = []
    request = messages.list(userId="me", q="in:inbox newer_than:7d", maxResults=BATCH)
    while request:
        page = request.execute()
        ids += [each["id"] for each in page.get("messages", [])]
        request = messages.list_next(request, page)
    return ids


def read_all(messages: Any, credentials: Credentials, ids: list[str]) -> list[Email]:
    def read(id: str) -> Email | None:
        own = AuthorizedHttp(credentials, httplib2.Http())  # httplib2 is not thread-safe
        try:
            return as_email(messages.get(userId="me", id=id, format="full").execute(http=own))
        except HttpError as error:
            print(f"Skipped {id}: {error.status_code}", file=sys.stderr)
            return None

    emails: list[Email] = []
    with ThreadPoolExecutor(BATCH) as pool:
        for number, batch in enumerate(chunked(ids, BATCH)):
            time.sleep(PAUSE if number else 0)
            emails += filter(None, pool.map(read, batch))
    return emails


def as_email(message: dict[str, Any]) -> Email:
    headers = {header["name"].lower(): header["value"] for header in message["payload"]["headers"]}
    text = part_of(message["payload"], "text/plain")
    text = text or LexborHTMLParser(part_of(message["payload"], "text/html")).text()
    return Email(message["id"], headers["message-id"], headers["from"], headers["subject"], message["snippet"], text)


def part_of(part: dict[str, Any], mime_type: str) -> str:
    if part["mimeType"] == mime_type:
        return base64.urlsafe_b64decode(part["body"]["data"] + "==").decode()
    return "".join(part_of(child, mime_type) for child in part.get("parts", []))


def classify(model: Model, emails: list[Email]) -> set[str]:
    found: set[str] = set()
    for batch in chunked(emails, CLASSIFIED_AT_ONCE):
        rows = [
            {"id": each.id, "from": each.sender, "subject": each.subject, "snippet": each.snippet} for each in batch
        ]
        found.update(model.ask(BaselineClassification, CLASSIFY, rows).ai_ids)
    return found


def review(model: Model, issue: Email) -> str:
    about = {"from": issue.sender, "subject": issue.subject}
    summary = model.ask(BaselineSummary, SUMMARISE, about | {"text": issue.text[:SUMMARISED_LENGTH]})
    critique = model.ask(BaselineCritique, CRITIQUE, about | summary.model_dump()).critique
    paragraphs = [summary.summary, summary.why_it_matters, *summary.key_points, critique]
    return f"<h2>{html.escape(issue.subject)}</h2>" + "".join(f"<p>{html.escape(text)}</p>" for text in paragraphs)


def send(messages: Any, sections: list[str]) -> None:
    digest = EmailMessage()
    digest["To"], digest["Subject"] = "sam@home.example", "Your AI digest"
    digest.set_content("\n".join(sections), subtype="html")
    raw = base64.urlsafe_b64encode(digest.as_bytes()).decode()
    messages.send(userId="me", body={"raw": raw}).execute(num_retries=WRITE_RETRIES)


if __name__ == "__main__":
    print(json.dumps(run(json.loads(Path(sys.argv[1]).read_bytes()))))
