"""Interprets the column names of learning platforms and of teachers' own sheets."""

import re
import unicodedata

from challenge.tables import normalize_column_name

# Ordered by descending reliability as a student identifier.
ID_HEADERS = (
    *("sisuserid", "studentid", "sid", "idnumber", "idnummer", "numérodidentification"),
    *("númerodeid", "orgdefinedid", "studentnumber", "studentno", "matrikelnummer"),
    *("numéroétudiant", "candidatenumber", "username", "nomdutilisateur", "userid", "sisloginid"),
    *("login", "email", "emailaddress", "emailadresse", "adressedecourriel", "courriel"),
    *("direccióndecorreo", "id"),
)
FULL_NAME_HEADERS = ("student", "name", "fullname", "studentname", "pupil", "learner")
FIRST_NAME_HEADERS = ("firstname", "givenname", "forename", "vorname", "prénom", "nombre")
LAST_NAME_HEADERS = (
    "lastname",
    "surname",
    "familyname",
    "nachname",
    "nomdefamille",
    "nom",
    "apellidos",
)
IDENTITY_HEADERS = ID_HEADERS + FULL_NAME_HEADERS + FIRST_NAME_HEADERS + LAST_NAME_HEADERS
METADATA_HEADERS = (
    *("section", "sections", "sectionname", "class", "group", "year", "institution", "department"),
    *("abteilung", "integrationid", "rootaccount", "lastaccess", "availability", "childcourseid"),
    *("lastdownloadedfromthiscourse", "zuletztausdiesemkursgeladen", "submissionid", "viewcount"),
    *("submissioncount", "maxpoints", "no", "nr", "département", "groupe"),
    *("derniertéléchargementdepuiscecours", "endoflineindicator"),
)


def _compile_word_pattern(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W\d_])(?:{pattern})(?![^\W\d_])", re.IGNORECASE)


EXAM = _compile_word_pattern(
    r"exams?|examination|mid-?term|finals?|tests?|summative|mock|\w*klausur|prüfung|examen|partiel"
)
PRACTICE = _compile_word_pattern(
    r"labs?|labor|homework|hw|quiz|quizzes|assignments?|practice|practical|formative|session|week"
    r"|worksheet|coursework|project|tutorial|aufgabe|übung|devoir|tp|td"
)
RESIT = _compile_word_pattern(
    r"re-?sit|re-?take|make-?up|second (?:sitting|attempt|time)|nach(?=klausur)\w*|rattrapage"
)
OVERALL_GRADE = _compile_word_pattern(r"(?:current|final) (?:score|points|grade)")
# Brightspace's category subtotals, final grades and letter grades.
DERIVED = re.compile(r" (?:numerator|denominator|scheme symbol)(?: <.*>)?$", re.IGNORECASE)
COMPANION = re.compile(r"(.*?)(?: - )?(max points|submission time|lateness \(h:m:s\))", re.I)

_TOTAL_WORD = _compile_word_pattern(
    r"(?:sub)?total|sum|average|overall|gesamt|summe|moyenne|unposted|weighted"
)
_TOTAL_FILLER = _compile_word_pattern(
    r"score|points|marks?|grade|course|class|grand|of|all|du|cours|kurs"
)
_QUESTION_NUMBER = re.compile(r"q?\d+(?:\.\d+)*: ", re.IGNORECASE)
# Moodle starts an activity's column with its module's name.
_ACTIVITY_PREFIX = re.compile(
    r"(?:assignment|quiz|lesson|workshop|aufgabe|devoir|tarea|cuestionario) ?: ", re.IGNORECASE
)
_MOODLE_QUIZ_PREFIX = re.compile(
    r"test ?: (?=.*\((?:punkte|prozentwert|brut|pourcentage)\)$)", re.I
)
# Blackboard writes the current score after the status when a newer attempt is not yet graded.
_GRADING_STATUS = re.compile(
    r"\s*(?:needs (?:grading|marking)|in progress|ready to post) ?\((.*)\)\s*", re.IGNORECASE
)
_NUMBER = r"(\d{1,6}(?:[.,]\d{1,9})?)"
_MAXIMUM = re.compile(
    rf"\[total pts: (?:up to )?{_NUMBER}[^\]]*\]"
    rf"|points grade <\w+ maxpoints:{_NUMBER}.*"
    rf"|[(\[] ?{_NUMBER} ?(?:points?|pts?|marks?|punkte?)\.? ?[)\]]"
    rf"|[(\[]? ?(?:\bout of|\bmax(?:imum)?[.:]?|(?<![\d])/) ?{_NUMBER} ?[)\]]?$",
    re.IGNORECASE,
)
_PERCENT_TAG = r"\((?:percentage|prozentwert|pourcentage|porcentaje|%)\)$"
_PLATFORM_TAGS = re.compile(
    rf"\(\d{{4,}}\)$|\|\d+$|\((?:real|punkte|brut)\)$|{_PERCENT_TAG}|(?<=weighted grade) <.*",
    re.IGNORECASE,
)
_PART = re.compile(
    r"(?:[ /:,-]+(?:q|question|part|task|problem|teil) ?\d[\w.]*.*|: .*)$", re.IGNORECASE
)
_VERSION = re.compile(
    r"\(.*?\)|\d{4}-\d\d-\d\d(?:T[\d_-]+)?|(?<![^\W_])(?:v\d+|copy(?: of)?|updated|corrected"
    r"|corrections?|fixed|revised|amended|edited|first sitting)(?![^\W_])",
    re.IGNORECASE,
)


def normalize_label(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).replace("\0", "").split())[:200]


def is_identity(header: str) -> bool:
    return normalize_column_name(header) in IDENTITY_HEADERS


def extract_label(header: str) -> str:
    """Return `header` without its maximum and platform-specific tags."""
    return normalize_label(_MAXIMUM.sub("", _PLATFORM_TAGS.sub("", header).strip())) or header


def parse_maximum(header: str) -> float | None:
    if match := _MAXIMUM.search(_PLATFORM_TAGS.sub("", header).strip()):
        return float(next(filter(None, match.groups())).replace(",", ".")) or None
    return 100 if is_percentage(header) else None


def is_percentage(header: str) -> bool:
    return bool(re.search(f"%$|{_PERCENT_TAG}", header, re.IGNORECASE))


def strip_grading_status(cell: str) -> str:
    return match[1] if (match := _GRADING_STATUS.fullmatch(cell)) else cell


def is_total(label: str) -> bool:
    """Return whether `label` denotes a total, as "Exam total" does and "2.1: Sum" does not."""
    label = strip_resit_marker(label)
    if _QUESTION_NUMBER.match(label) or _ACTIVITY_PREFIX.match(label):
        return False
    if OVERALL_GRADE.search(label):
        return True
    if not (total_match := _TOTAL_WORD.search(label)):
        return False
    remainder = label
    for pattern in (_TOTAL_WORD, _TOTAL_FILLER, EXAM, PRACTICE):
        remainder = pattern.sub("", remainder)
    if not any(map(str.isalpha, remainder)):
        return True
    is_suffix = not any(map(str.isalpha, _TOTAL_FILLER.sub("", label[total_match.end() :])))
    return ":" not in label and (is_suffix or label.casefold().startswith("total "))


def is_exam(name: str, header: str = "") -> bool:
    """Return whether `name` denotes an exam, ignoring Moodle's activity type prefix."""
    if prefix := _ACTIVITY_PREFIX.match(name) or _MOODLE_QUIZ_PREFIX.match(header):
        name = name[prefix.end() :]
    return bool(EXAM.search(name)) and not PRACTICE.search(name)


def is_resit(name: str) -> bool:
    return bool(RESIT.search(name))


def strip_resit_marker(name: str) -> str:
    stripped_name = RESIT.sub(
        lambda match: "Klausur" if "klausur" in match[0].lower() else "", name
    )
    return normalize_label(stripped_name.replace("()", "")).strip(" -:,_") or name


def is_assessment_name(name: str) -> bool:
    """Return True if `name` denotes an assessment ("Lab 2") and False for a part of one ("Q1")."""
    return not _QUESTION_NUMBER.match(name) and bool(EXAM.search(name) or PRACTICE.search(name))


def are_distinct_assessments(name: str, other_name: str) -> bool:
    """Return whether `name` and `other_name` conflict, as "Quiz 1" and "Quiz 2" do."""
    for pattern in (re.compile(r"[1-9]\d*"), re.compile(f"{EXAM.pattern}|{PRACTICE.pattern}")):
        terms, other_terms = (set(pattern.findall(text.casefold())) for text in (name, other_name))
        if terms - other_terms and other_terms - terms:
            return True
    return False


def extract_assessment_name(name: str, header: str = "") -> str:
    """Return the assessment part of `name`, such as "Midterm" for "Midterm Q3"."""
    name = strip_resit_marker(name)
    base_name = _PART.sub("", name)
    is_module = _MOODLE_QUIZ_PREFIX.match(header) or not EXAM.search(base_name)
    if ": " in name and not re.search(r"\d", base_name) and is_module:
        # Moodle puts the kind of activity first, as in "Quiz: Loops".
        return extract_assessment_name(name.split(": ", 1)[1])
    return base_name if is_assessment_name(base_name) else name


def derive_source_name(sheet_name: str, file_name: str) -> str:
    """Return `sheet_name` (`file_name` if it is a default) without resit and version markers."""
    if re.fullmatch(r"(?:sheet|tabelle|feuil|hoja|blad)? ?\d*", sheet_name, re.IGNORECASE):
        sheet_name = file_name.rsplit(".", 1)[0]
    return normalize_label(
        re.sub(r"[_-]+", " ", _VERSION.sub("", strip_resit_marker(sheet_name)))
    ) or normalize_label(sheet_name)
