"""`init` on wide exports, in which the useful columns are few and scattered."""

import csv
from pathlib import Path

import pytest
from click.testing import CliRunner
from faker import Faker
from openpyxl import Workbook

from belieftrack import Domain, Tracker
from belieftrack.messages import Accept, AsrResult, Hypothesis, Request
from belieftrack_worker.cli import main


def patient(fake):
    def sometimes(cell):
        return cell if fake.boolean(30) else ""

    def phone():
        return fake.numerify("(614) 55#-####")

    ssn = fake.ssn()
    return {
        "patient_id": fake.uuid4(),
        "MRN": fake.unique.bothify("??-######").upper(),
        "pcp_name": fake.name(),
        "last_visit": f"{fake.date_object():%m/%d/%Y}",
        "maiden_name": sometimes(fake.last_name()),
        "last_name": fake.last_name(),
        "first_name": fake.first_name(),
        "middle_name": fake.first_name(),
        "preferred_name": sometimes(fake.first_name()),
        "mothers_maiden_name": fake.last_name(),
        "DOB": f"{fake.date_of_birth():%m/%d/%Y}",
        "birth_place": fake.city(),
        "sex": fake.random_element("FM"),
        "SSN": ssn,
        "ssn_last4": ssn[-4:],
        "address1": fake.street_address(),
        "address2": sometimes(fake.secondary_address()),
        "city": fake.city(),
        "state": fake.state_abbr(),
        "zip": fake.zipcode() + sometimes(fake.numerify("-####")),
        "home_phone": sometimes(phone()),
        "cell_phone": phone(),
        "work_phone": sometimes(phone() + " x12"),
        "fax": phone(),
        "email": fake.email(),
        "emergency_contact_name": fake.name(),
        "emergency_contact_phone": phone(),
        "guarantor_dob": f"{fake.date_of_birth():%m/%d/%Y}",
        "portal_password": fake.password(),
        "balance": fake.numerify("##.##"),
        **{f"custom_{n}": fake.bothify("?####") for n in range(30)},
    }


def contact(fake):
    return {
        "Contact ID": fake.unique.bothify("003##???####"),
        "Contact Owner": fake.name(),
        "Account Name": fake.company(),
        "Full Name": fake.name(),
        "Salutation": fake.prefix(),
        "Forename": fake.first_name(),
        "Surname": fake.last_name(),
        "Job Title": fake.job(),
        "Email": fake.email(),
        "Email 2": fake.email(),
        "Email Opt Out": fake.boolean(),
        "Business Phone": fake.numerify("020 7946 ####"),
        "Mobile": fake.numerify("07700 9#####"),
        "Mailing Street": fake.street_address(),
        "Mailing City": fake.city(),
        "Mailing Zip/Postal Code": fake.postcode(),
        "Birthdate": fake.date_of_birth(),
        "Lead Source": fake.word(),
        "Last Modified By": fake.name(),
        "Created Date": fake.date_time(),
        "Website": fake.url(),
    }


def shopper(fake):
    orders = [fake.bothify("???########").upper() for _ in range(fake.random_int(1, 3))]
    return {
        "customerId": fake.unique.random_int(),
        "customerName": fake.name(),
        "emailAddress": fake.email(),
        "phoneNumbers": "|".join(fake.numerify("+1614555####") for _ in orders),
        "orderNumbers": "; ".join(orders),
        "orderCount": len(orders),
        "lastOrderDate": fake.date(),
        "totalSpent": fake.numerify("$###.##"),
        "billingAddress": fake.street_address(),
        "billingZip": fake.zipcode(),
        "shippingAddress": fake.street_address(),
        "shippingZip": fake.zipcode(),
        "creditCardNumber": fake.credit_card_number(),
        "passwordHash": fake.md5(),
        "resetToken": fake.numerify("######"),
        "ipAddress": fake.ipv4(),
        "acceptsMarketing": fake.boolean(),
        "loyaltyPoints": fake.random_int(),
        "createdAt": fake.iso8601(),
        "notes": fake.sentence(),
    }


def klient(fake):
    return {
        "Nr klienta": fake.unique.numerify("K/######"),
        "Nazwisko": fake.last_name(),
        "Nazwisko rodowe": fake.last_name(),
        "Imię": fake.first_name(),
        "Drugie imię": fake.first_name(),
        "Imię ojca": fake.first_name(),
        "Nazwisko panieńskie matki": fake.last_name(),
        "Płeć": fake.random_element("KM"),
        "Data urodzenia": f"{fake.date_of_birth():%d.%m.%Y}",
        "Miejsce urodzenia": fake.city(),
        "PESEL": fake.pesel(),
        "Adres": fake.street_address(),
        "Kod pocztowy": fake.postcode(),
        "Miejscowość": fake.city(),
        "Tel. komórkowy": fake.numerify("60# ### ###"),
        "Telefon domowy": fake.numerify("22 6## ## ##"),
        "Adres e-mail": fake.email(),
        "Hasło": fake.password(),
        "Saldo": fake.numerify("###,##"),
        "Data rejestracji": fake.date(),
    }


@pytest.fixture
def draft(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(customer, locale, source="export.csv"):
        fake = Faker(locale)
        fake.seed_instance(1)
        rows = [customer(fake) for _ in range(200)]
        table = [[*rows[0]], *([*row.values()] for row in rows)]
        if source.endswith(".xlsx"):
            book = Workbook()
            for row in [["All contacts"], [], *table]:
                book.active.append(row)
            book.save(source)
        else:
            with Path(source).open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows(table)
        outcome = CliRunner().invoke(main, ["init", source])
        assert outcome.exit_code == 0, outcome.output
        return Domain.load("domain.toml").spec, rows[7]

    return run


def slots(spec):
    return {name: (slot.type, *slot.all_columns) for name, slot in spec.slots.items()}


def accepted(**answers):
    """The listing that a caller gets by answering what is advised."""
    tracker, state = Tracker.load("domain.toml"), None
    advice = Request(tracker.domain.spec.advice.questions[0])
    for turn in range(6):
        text = " ".join(answers[slot] for slot in advice.slots)
        event = AsrResult(dialog_id="c", turn=turn, system=[advice], nbest=[Hypothesis(text, 0.9)])
        state, [belief] = tracker.step(state, event)
        if not isinstance(advice := belief.advice, Request):
            break
    return advice.listing if isinstance(advice, Accept) else None


def test_a_patient_file(draft):
    spec, row = draft(patient, "en_US")
    assert slots(spec) == {
        "first_name": ("name", "first_name", "preferred_name"),
        "last_name": ("name", "last_name", "maiden_name"),
        "dob": ("date", "DOB"),
        "ssn_last4": ("digits", "ssn_last4"),
        "zip": ("digits", "zip"),
        "mrn": ("code", "MRN"),
        "phone": ("phone", "cell_phone", "home_phone", "work_phone"),
        "email": ("email", "email"),
        "address": ("address", "address1"),
    }
    assert (spec.language, spec.secrets) == ("en-US", ["ssn_last4"])
    assert spec.slots["mrn"].pattern == "[A-Z]{2}[0-9]{6}"
    assert (spec.verify.slots, spec.verify.need) == (["dob", "ssn_last4", "zip"], 2)
    assert spec.advice.questions[:2] == [["first_name", "last_name"], ["dob"]]
    caller = {name: row[slot.column] for name, slot in spec.slots.items()}
    assert accepted(**caller) == row["patient_id"]
    assert accepted(**caller | {"dob": "May 5 1901", "ssn_last4": "0000"}) is None


def test_a_workbook_of_contacts(draft):
    spec, row = draft(contact, "en_GB", "export.xlsx")
    assert (
        slots(spec).items()
        >= {
            "first_name": ("name", "Forename"),
            "surname": ("name", "Surname"),
            "phone": ("phone", "Business Phone", "Mobile"),
            "email": ("email", "Email", "Email 2"),
            "address": ("address", "Mailing Street"),
        }.items()
    )
    assert (spec.language, spec.verify.slots) == ("en-GB", ["birthdate", "postcode"])
    caller = {name: str(row[slot.column]) for name, slot in spec.slots.items()}
    assert accepted(**caller | {"birthdate": f"{row['Birthdate']:%d %B %Y}"}) == row["Contact ID"]


def test_a_shop_with_several_values_in_a_cell(draft):
    spec, row = draft(shopper, "en_US")
    assert [*spec.slots] == [
        "name",
        "postcode",
        "order_numbers",
        "phone",
        "email_address",
        "address",
    ]
    orders = spec.slots["order_numbers"]
    assert (orders.separator, orders.pattern) == (";", "[A-Z]{3}[0-9]{8}")
    assert (spec.slots["phone"].separator, spec.language, spec.verify) == ("|", "en-US", None)
    caller = {name: row[slot.column] for name, slot in spec.slots.items()}
    caller["order_numbers"] = row["orderNumbers"].split()[-1]
    assert accepted(**caller) == str(row["customerId"])


def test_polish_titles(draft):
    spec, row = draft(klient, "pl_PL")
    assert slots(spec) == {
        "first_name": ("name", "Imię"),
        "last_name": ("name", "Nazwisko", "Nazwisko rodowe"),
        "born": ("date", "Data urodzenia"),
        "pesel": ("digits", "PESEL"),
        "postcode": ("digits", "Kod pocztowy"),
        "nr_klienta": ("code", "Nr klienta"),
        "phone": ("phone", "Tel. komórkowy", "Telefon domowy"),
        "email": ("email", "Adres e-mail"),
        "address": ("address", "Adres"),
    }
    assert (spec.language, spec.secrets) == ("pl", ["pesel"])
    caller = {name: row[slot.column] for name, slot in spec.slots.items()}
    assert accepted(**caller) == row["Nr klienta"]
