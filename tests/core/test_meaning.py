import pytest

from cat_engine.text.negation_words import LEXICONS
from cat_tool.core.meaning import find_meaning_defects

WARNING = "Do not open the valve."


def list_defect_kinds(source, target, target_lang, source_lang="en"):
    defects = find_meaning_defects(source, target, source_lang, target_lang)
    return [defect.kind for defect in defects]


@pytest.mark.parametrize(
    ("language", "negative", "positive"),
    [
        ("es-MX", "No abra la válvula.", "Abra la válvula."),
        ("de", "Öffnen Sie das Ventil nicht.", "Öffnen Sie das Ventil."),
        ("fr", "N’ouvrez pas la vanne.", "Ouvrez la vanne."),
        ("pt-BR", "Não abra a válvula.", "Abra a válvula."),
        ("it", "Non aprire la valvola.", "Aprire la valvola."),
        ("nl", "Open de klep niet.", "Open de klep."),
        ("pl", "Nie otwieraj zaworu.", "Otwórz zawór."),
        ("ru", "Не открывайте клапан.", "Откройте клапан."),
        ("tr", "Vanayı açmayın.", "Vanayı açın."),
        ("fi", "Älä avaa venttiiliä.", "Avaa venttiili."),
        ("ar", "لا تفتح الصمام.", "افتح الصمام."),
        ("hi", "वाल्व मत खोलें।", "वाल्व खोलें।"),
        ("ja", "バルブを開けないでください。", "バルブを開けてください。"),
        ("zh-Hans", "请勿打开阀门。", "请打开阀门。"),
        ("ko", "밸브를 열지 마십시오.", "밸브를 여십시오."),
    ],
)
def test_find_defects_detects_polarity_change(language, negative, positive):
    assert list_defect_kinds(WARNING, negative, language) == []
    assert list_defect_kinds("Open the valve.", positive, language) == []
    assert list_defect_kinds(WARNING, positive, language) == ["negation"]
    assert list_defect_kinds("Open the valve.", negative, language) == ["negation"]
    assert list_defect_kinds(negative, "Open the valve.", "en", language) == ["negation"]


@pytest.mark.parametrize("language", LEXICONS)
def test_find_defects_supports_each_lexicon(language):
    assert list_defect_kinds("Never", "xyz", language) == ["negation"]


@pytest.mark.parametrize(
    ("source", "target", "language"),
    [
        ("Unable to open the file.", "No se puede abrir el archivo.", "es"),
        ("This is not possible.", "Esto es imposible.", "es"),
        ("However, it works.", "Sin embargo, funciona.", "es"),
        ("It never changes anything.", "No cambia nunca nada.", "es"),
        ("Pass --no-tune to it.", "Übergeben Sie --no-tune.", "de"),
        ("Take 1,500 mg.", "Tome 1,500 mg.", "es"),
        ("Take 1,500 mg.", "Tome 1500 mg.", "es"),
        ("Click here, click here.", "Pulse aquí, pulse aquí.", "es"),
        ("Files that the user owns", "Dateien, die die Person besitzt", "de"),
        (WARNING, "Usifungue vali.", "sw"),
    ],
)
def test_find_defects_accepts_faithful_translation(source, target, language):
    assert list_defect_kinds(source, target, language) == []


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("Open the file.", "Öffnen Sie die Datei. Öffnen Sie die Datei.", "loop"),
        ("Open the file.", "Datei Datei Datei öffnen.", "loop"),
        ("Close the valve, then restart the pump.", "Schließen Sie das Ventil.", "omission"),
        ("Do not disable the alarm.", "Deaktivieren Sie den Alarm.", "negation"),
        ("Disable the alarm.", "Deaktivieren Sie den Alarm nicht.", "negation"),
        ("Wait 250 ms.", "Warten Sie 205 ms.", "number"),
        ("Do not stop if it is not hot.", "Nicht anhalten, wenn es heiß ist.", "negation"),
    ],
)
def test_find_defects_reports_kind(source, target, expected):
    assert list_defect_kinds(source, target, "de") == [expected]
