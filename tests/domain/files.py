"""One small directory, and ways to load it."""

from belieftrack import Domain

SLOTS = """
[slots.name]
column = "name"
[slots.zip]
column = "zip"
type = "digits"
[slots.born]
column = "born"
type = "date"
"""
HEADER = ("id", "name", "zip", "born", "calls")
ROWS = [
    ("7", "O'Neill, José", "02134", "1980-12-25", "6"),
    ("12", "Null", "", "1975-01-02", "2.5"),
    ("0042", 'Jo "JJ" Li', "00501", "", "1.5"),
]
# Each listing's values and prior.
EXPECTED = {
    "7": (["O'Neill, José", "02134", "1980-12-25"], 0.6),
    "12": (["Null", "", "1975-01-02"], 0.25),
    "0042": (['Jo "JJ" Li', "00501", ""], 0.15),
}
CSV = """id,name,zip,born,calls
7,"O'Neill, José",02134,1980-12-25,6
12,Null,,1975-01-02,2.5
0042,"Jo ""JJ"" Li",00501,,1.5
"""


def write_domain(folder, source="people.csv", settings='id = "id"\nweight = "calls"', slots=SLOTS):
    path = folder / "domain.toml"
    path.write_text(f"[directory]\nsource = '{source}'\n{settings}\n{slots}", encoding="utf-8")
    return path


def load_csv(folder, text, **domain):
    (folder / "people.csv").write_bytes(text.encode() if isinstance(text, str) else text)
    return Domain.load(write_domain(folder, **domain)).directory


def listings(directory):
    rows = range(len(directory))
    priors = directory.row_weights(list(rows)) / directory.total_weight
    return {
        directory.listing_id(row): ([*directory.row_values(row).values()], round(priors[row], 6))
        for row in rows
    }
