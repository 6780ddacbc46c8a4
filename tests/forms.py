"""Working a form by the messages that the browser would send."""

import uuid


def send(owner, name, value, buffers=()):
    request = {"ticket": uuid.uuid4().hex, "name": name, "value": value}
    owner._form.receive(None, request, list(buffers))


def choose(owner, **values):
    for name, value in values.items():
        send(owner, name, value)


def upload(owner, content, name="<i>.csv"):
    """None stands for a file that is too large."""
    content = content.encode() if isinstance(content, str) else content
    send(owner, "upload", name, [] if content is None else [memoryview(content)])


def download(owner):
    choose(owner, download=None)
    file = owner._form.state["file"]
    return file and file[1]


def fields(owner, kind):
    return [field for field in owner._form.state["fields"] if field["kind"] == kind]


def said(owner):
    return "\n".join(field["text"] for field in fields(owner, "text"))


def ticks(owner):
    (rows,) = [field["rows"] for field in fields(owner, "ticks")]
    return {name: words for name, _, words in rows}
