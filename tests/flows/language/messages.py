"""A reading's diagnostics, as the `.out` files beside bad files hold them."""


def code_of(file):
    return file.name.partition(".")[0]


def messages_of(reading):
    lines = []
    for found in reading.diagnostics:
        span = found.span
        place = f"{span.file and span.file + ':'}{span.line}:{span.column}-{span.end_line}:{span.end_column}"
        lines.append(f"{place} {found.severity}[{found.code}] {found.message}\n")
        if found.fix:
            lines.append(f"    {found.fix.title}: {found.fix.text!r}\n")
    return "".join(lines)
