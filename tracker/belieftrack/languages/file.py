"""A language's data file. en.toml explains the keys; the defaults serve a language with no file."""

import re

from msgspec import field

from belieftrack.section import Section

NEVER = "((?!))"
HINTS = ("with_letter", "with_double", "with_single", "without_letter")


class Numbers(Section, frozen=True):
    cardinals: dict[int, str] = {}
    ordinals: dict[int, str] = {}
    endings: str = ""
    ordinal_marks: str = ""
    multipliers: dict[str, int] = {}
    scales: dict[str, int] = {}
    repeats: dict[str, int] = {}
    joiner: str = field(default="", name="and")
    point: str = ""
    minus: str = ""
    half: str = ""
    one: str = ""


class Money(Section, frozen=True):
    units: str = "$ £ €"
    cents: str = ""


class Telephone(Section, frozen=True):
    code: str
    digits: int
    trunk: str = ""


class Clock(Section, frozen=True):
    am: str = "am"
    pm: str = "pm"
    night: str = ""
    at: str = ""
    hour: str = ""
    past: str = ""
    to: str = ""
    to_first: str = ""
    between: str = ""
    until: str = ""
    ordinal_hours: bool = True
    minutes: dict[str, int] = {}
    hours: dict[str, int] = {}


class Calendar(Section, frozen=True):
    weekdays: list[str] = []
    days: dict[str, int] = {}
    units: dict[str, int] = {}
    ahead: str = ""
    hence: str = ""
    ago: str = ""
    following: str = ""
    preceding: str = ""
    births: str = "born|dob|.*birth.*"


class Signals(Section, frozen=True):
    for_other: list[str] = []
    agent: list[str] = []
    repeat: list[str] = []
    wait: list[str] = []
    lacks: list[str] = []


class Parts(Section, frozen=True):
    end: str = NEVER
    start: str = NEVER
    area: str = NEVER
    place: str = NEVER
    append: str = NEVER


class Cues(Section, frozen=True):
    names: str = NEVER
    before: str = NEVER
    after: str = NEVER


class Names(Section, frozen=True):
    given: str = ""
    family: str = ""
    given_slots: str = "first|given|fore|^f_?name"
    family_slots: str = "last|family|sur_?name|^l_?name"
    titles: str = ""
    suffixes: str = ""
    kin: str = ""
    introductions: str = NEVER
    nicknames: list[str] = []
    english_nicknames: bool = False
    particles: str = "van von der den de del della di da du la le bin al el mc mac st ter"
    words: str = ""


class Email(Section, frozen=True):
    marks: dict[str, str] = {}
    domains: str = "gmail.com hotmail.com outlook.com yahoo.com icloud.com"


class Address(Section, frozen=True):
    streets: dict[str, str] = {}
    units: dict[str, str] = {}
    directions: dict[str, str] = {}


class LanguageFile(Section, frozen=True):
    fillers: str = ""
    yes: str = NEVER
    no: str = NEVER
    unsure: list[str] = []
    non_answers: list[str] = []
    noise: list[str] = []
    questions: list[str] = []
    denials: str = ""
    rejections: str = NEVER
    contrasts: str = ""
    corrections: str = ""
    replacements: str = NEVER
    alternatives: str = ""
    restatements: list[str] = []
    with_letter: str = NEVER
    with_double: str = NEVER
    with_single: str = NEVER
    without_letter: str = NEVER
    as_in: str = NEVER
    spaces: str = ""
    choices: list[str] = []
    last_choice: str = NEVER
    called: list[str] = []
    rewrites: list[tuple[str, str]] = []
    sounds: tuple[tuple[str, str], ...] = (
        ("ph", "f"),
        ("[cq]", "k"),
        ("y", "i"),
        (r"(.)\1", r"\1"),
    )
    close_sounds: str = "aeiou bp dt gk fvw sz mn"
    close_letters: str = "bdptv mn fs"
    months: list[str] = []
    month_first: list[str] = []
    regions: list[str] = []
    zips: str = NEVER
    letters: dict[str, str] = {}
    misheard: dict[str, str] = {}
    telephones: list[Telephone] = []
    cues: dict[str, Cues] = {}
    signals: Signals = field(default_factory=Signals)
    parts: Parts = field(default_factory=Parts)
    numbers: Numbers = field(default_factory=Numbers)
    money: Money = field(default_factory=Money)
    clock: Clock = field(default_factory=Clock)
    calendar: Calendar = field(default_factory=Calendar)
    names: Names = field(default_factory=Names)
    email: Email = field(default_factory=Email)
    address: Address = field(default_factory=Address)

    def __post_init__(self) -> None:
        for key in HINTS:
            if re.compile(getattr(self, key)).groups != 1:
                raise ValueError(f"`{key}` needs one group in parentheses, for the letter")
