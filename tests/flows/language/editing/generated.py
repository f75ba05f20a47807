"""Random flows, written in random styles."""

import json
import re

IDS = ["fetch", "fetch-2", "lint", "pack", "ship", "tell"]
TEXTS = [
    *[
        "plain words",
        "no",
        "010",
        "1:30",
        "2031-04-09",
        "null",
        "",
        " padded ",
        "--flag",
        "-",
        "a: b",
        "a #b",
        "#",
        "it's",
    ],
    *[
        'say "so"',
        "back\\slash",
        "[x, y]",
        "{z}",
        "*star",
        "&and",
        "!bang",
        "50%",
        "tab\there",
        "naïve 🙂",
        "\u2028",
        "a\r\nb",
    ],
    *[
        "one\ntwo",
        "one\ntwo\n",
        "kept\n\n",
        "\nlate",
        "  indented\nnot\n",
        "# remark\n\n  deep\n",
        "end \n ",
        "\tx\ny",
        "\n",
    ],
]


def flow(random):
    steps = []
    for step_id in IDS[: random.randint(1, len(IDS))]:
        steps.append(step(random, step_id, [earlier["id"] for earlier in steps]))
    spec = {"description": "Uses steps.fetch.state and /flow/fetch/", "steps": steps}
    if random.random() < 0.5:
        spec["outputs"] = {"last": "${{ steps." + steps[-1]["id"] + ".state }}"}
    return {"metadata": {"name": "generated"}, "spec": spec}


def step(random, step_id, earlier):
    needs = random.sample(earlier, random.randint(0, min(len(earlier), 3)))
    read = random.choice(needs or ["nobody"])
    template = "See /flow/" + read + "/answer.md, not /data/flow/" + read + "/: ${{ steps." + read + ".outputs.size }}"
    optional = {
        "needs": needs,
        "description": random.choice(TEXTS),
        "when": f"steps.{read}.state != 'steps.{read}.state'",
        "retry": {"max": 1},
    }
    own = random.choice(
        [
            {"kind": "sleep", "seconds": 5},
            {"kind": "approval", "target": template, "approvers": ["role:admin", "user:desk"]},
            {"kind": "run", "template": {"env": {"A": template}, "args": ["-v", "x"], "script": f"a\n{template}\n"}},
        ]
    )
    fields = [("id", step_id), *own.items(), *(pair for pair in optional.items() if pair[1] and random.random() < 0.7)]
    if random.random() < 0.3:
        random.shuffle(fields)
    return dict(fields)


def written(random, document):
    if random.random() < 0.2:
        indent, separators = random.choice([(2, None), (4, None), ("\t", None), (None, None), (None, (",", ":"))])
        text = json.dumps(document, indent=indent, separators=separators) + "\n"
    else:
        text = "# About the file 📄\n" + "".join(f"{line}\n" for line in _Style(random).block(document, 0))
    if random.random() < 0.2 and re.search(r"""[\]}"']\n\Z""", text) and "\n" not in _last_value(document):
        text = text.removesuffix("\n")
    return random.choice(["", "", "\ufeff"]) + text.replace("\n", random.choice(["\n", "\n", "\r\n"]))


def _last_value(value):
    if isinstance(value, dict | list):
        return _last_value([*(value.values() if isinstance(value, dict) else value)][-1])
    return str(value)


class _Style:
    def __init__(self, random):
        self.random = random
        self.indent = random.choice([2, 2, 3, 4])
        self.dash_indent = random.choice([0, self.indent])
        self.dash = random.choice(["- ", "- ", "-   "])
        self.gap = random.choice([[], [""]])
        self.bracket_odds = random.choice([0, 0.3, 0.6])
        self.comment_odds = random.choice([0, 0.25])
        self.count = 0

    def comment(self, lead):
        self.count += 1
        return f"{lead}# remark {self.count} on steps.fetch.state" if self.random.random() < self.comment_odds else ""

    def block(self, value, column):
        lines = []
        for key, item in value.items() if isinstance(value, dict) else ((None, item) for item in value):
            if lines and key is None and isinstance(item, dict):
                lines += self.gap
            if lines and (above := self.comment(" " * column)):
                lines.append(above)
            lines += self.member(key, item, column)
        return lines

    def member(self, key, value, column):
        lead = " " * column + (self.dash if key is None else f"{key}: ")
        if isinstance(value, str) and re.fullmatch(r"\w.*\n.*\w.*\n", value):
            return [
                f"{lead}|{self.comment(' ')}",
                *(" " * (column + self.indent) + line for line in value.splitlines()),
            ]
        if not isinstance(value, dict | list):
            return [lead + self.flat(value) + self.comment("  ")]
        if key != "spec" and self.random.random() < self.bracket_odds:
            return self.bracketed(lead, value, column)
        if key is None:
            first, *rest = self.block(value, len(lead))
            return [lead + first.lstrip(), *rest]
        inner = column + (self.indent if isinstance(value, dict) else self.dash_indent)
        return [lead.rstrip() + self.comment(" "), *self.block(value, inner)]

    def bracketed(self, lead, value, column):
        text, members, margin = self.flat(value), self.members(value), " " * (column + self.indent + 2)
        match self.random.choice(["flat", "flat", "stacked", "wrapped"]):
            case "flat":
                return [lead + text + self.comment(" ")]
            case "stacked":
                commas = [","] * (len(members) - 1) + [self.random.choice([",", ""])]
                inside = [margin + one + comma + self.comment(" ") for one, comma in zip(members, commas, strict=True)]
                return [lead + text[0], *inside, margin[2:] + text[-1]]
        return (lead + text[0] + f",\n{margin}".join(members) + text[-1]).split("\n")

    def members(self, value):
        if isinstance(value, dict):
            return [f"{key}: {self.flat(item)}" for key, item in value.items()]
        return [self.flat(item) for item in value]

    def flat(self, value):
        if isinstance(value, dict | list):
            inside = ", ".join(self.members(value))
            return f"{{{inside}}}" if isinstance(value, dict) else f"[{inside}]"
        if not isinstance(value, str):
            return str(value)
        if re.fullmatch(r"[a-z][a-z0-9 -]{2,}[a-z0-9]", value) and value != "null" and self.random.random() < 0.8:
            return value
        if value.isprintable() and self.random.random() < 0.5:
            return "'" + value.replace("'", "''") + "'"
        return json.dumps(value, ensure_ascii="🙂" not in value)
