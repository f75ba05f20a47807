"""What comes along with text that is pasted or merged, in a file of any format. Each pattern's group is the culprit."""

import re

LEFTOVERS = {
    re.compile(r"(?<![^\r\n\ufeff])(```\w*)"): "This is Markdown's code fence. Remove it, and the other one.",
    re.compile(r"(?<![^\r\n\ufeff])(<{7} )"): "A merge conflict starts here. Keep one side, and remove the marks.",
}
