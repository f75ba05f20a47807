"""Changing a source by whole lines and words. Most changes of single bytes get no further than the parser."""

import random
import re

_WORD = re.compile(rb"[\w.-]+|\$\{\{.*?\}\}|[=!<>]=|&&|\|\|")


def mutator(seeds, by_bytes):
    """libFuzzer's `by_bytes` still makes a third of the changes."""
    known_lines = sorted({line.strip() for seed in seeds for line in seed.splitlines()})
    known_words = sorted({word for seed in seeds for word in _WORD.findall(seed)})

    def mutate(data, most_bytes, seed):
        chance, lines = random.Random(seed), data.split(b"\n")
        at = chance.randrange(len(lines))
        line = lines[at]
        indentation = line[: len(line) - len(line.lstrip())]
        match chance.choice(["bytes", "bytes", "word", "word", "add", "drop"]):
            case "word" if words := list(_WORD.finditer(line)):
                old, new = chance.choice(words), chance.choice(chance.choice([known_words, _WORD.findall(data)]))
                lines[at] = line[: old.start()] + new + line[old.end() :]
            case "add":
                lines.insert(at, indentation + chance.choice(known_lines))
            case "drop":
                del lines[at]
            case _:
                return by_bytes(data, most_bytes)
        return b"\n".join(lines)[:most_bytes]

    return mutate
