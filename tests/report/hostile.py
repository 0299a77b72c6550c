"""Names that would be markup, code or a formula to something that a report passes through."""

HOSTILE = [
    "<img src=x onerror=alert(1)>",
    "</svg><script>alert(1)</script>",
    '" id="a" href="#b',
    "'><b>{{7*7}}&amp;",
    '#read("/etc/hostname")]',
    "*b* _i_ $\\foo$ @ref",
    "=1+1",
]
