"""Parse the status values of glossaries and bilingual tables."""

import re
import unicodedata
from enum import Enum, auto
from functools import lru_cache

from cat_tool.core.errors import InvalidInputError
from cat_tool.core.messages import tr


class EntryStatus(Enum):
    APPROVED = auto()
    FORBIDDEN = auto()
    PENDING = auto()  # neither required nor forbidden, so it is not imported


class StatusField(Enum):
    """The interpretation of a status field's values, determined by its title."""

    NAMED = auto()  # "Status": each value names a status
    APPROVED_FLAG = auto()  # "Approved": true is approved
    FORBIDDEN_FLAG = auto()  # "Do not use": true is forbidden


def normalize_label(text: str) -> str:
    """Casefold `text`, drop Latin accents, and separate its words by single spaces."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold().replace("ı", "i")
    text = re.sub(r"(?<=[a-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFKD", text))
    return " ".join(re.sub(r"[_:.,;!?*/()\[\]-]", " ", unicodedata.normalize("NFC", text)).split())


# Patterns match the output of `normalize_label`.
FORBIDDEN_PATTERN = (
    r"forbidden|prohibited|banned|rejected|deprecated|superseded|obsolete|outdated|retired|wrong"
    r"|(black|block) ?list(ed)?|blocked|disallowed|incorrect|invalid|avoid|to avoid|non ?term|dnu"
    r"|(do not|don['’]?t|never|not to) use|not ?(recommended|allowed|permitted|to be used)"
    r"|prohibid[oa]s?|rechazad[oa]|obsolet[oa]?|desaconsejad[oa]|evitar|no (usar|utilizar)"
    r"|no (recomendad|permitid)[oa]|proibid[oa]|rejeitad[oa]|nao (usar|utilizar)"
    r"|interdite?s?|rejetee?|refusee?|deconseillee?|proscrite?|a eviter|ne pas utiliser"
    r"|verboten|abgelehnt|veraltet|gesperrt|unzulassig|nicht (verwenden|erlaubt|empfohlen)"
    r"|(vietat|proibit|rifiutat|sconsigliat)[oa]|non usare|verboden|afgekeurd|niet gebruiken"
    r"|zabronion[eya]|zakazan[eyao]|odrzucon[eya]|forbjude[nt]|forbudt|kielletty|tiltott|yasak"
    r"|afgewezen|hylatty"
    r"|interzis|запрещ[её]н[оа]?|отклон[её]н[оа]?|устарел[оа]?|не использовать|заборонено"
    r"|(使用)?禁止|使用不可|非推奨|却下|禁用|已?弃用|已?拒绝|(사용 ?)?금지|ممنوع|محظور"
)
APPROVED_PATTERN = (
    r"approved|accepted|allowed|permitted|valid(ated)?|confirmed|verified|reviewed|active|ok"
    r"|in use|usable"
    r"|(aprobad|aceptad|permitid|validad|aprovad|valid)[oa]|approuvee?|validee?|acceptee?"
    r"|autorisee?|freigegeben|genehmigt|erlaubt|zugelassen|gultig|approvat[oa]|consentit[oa]"
    r"|goedgekeurd|toegestaan|zatwierdzon[eya]|schvaleno|godkand|hyvaksytty|onaylandi"
    r"|(утвержд|разреш)[её]н[оа]?|одобрен[оа]?|承認(済み?)?|已?批准|승인됨?"
)
_STATUS_PATTERNS = {
    EntryStatus.FORBIDDEN: FORBIDDEN_PATTERN,
    EntryStatus.APPROVED: APPROVED_PATTERN
    + r"|preferred|admitted|recommended|required|mandatory|standardi[sz]ed|legal|regulated|use"
    r"|current|final(i[sz]ed)?|translated|done|completed?|signed off|published|human|post ?edited"
    r"|(preferid|admitid|recomendad|traducid|revisad|confirmad)[oa]|preferee?|privilegiee?|admise?"
    r"|recommandee?|bevorzugt|empfohlen|preferit[oa]|ammess[oa]|voorkeur|preferowan[eya]"
    r"|предпочтительно|推奨|首选|推荐",
    EntryStatus.PENDING: r"pending|draft|proposed|suggested|candidate|new|provisional|unapproved"
    r"|not (approved|reviewed|translated)|un(confirmed|reviewed|translated)|in progress|fuzzy"
    r"|(in|under|needs|to) review|(raw )?n?mt|machine( translat(ed|ion))?|pendiente|borrador"
    r"|propuest[oa]|pendente|brouillon|en attente|entwurf|vorschlag|bozza|черновик",
}
_STATUS_REGEXES = {
    status: re.compile(rf"({pattern})( term)?( admn sts)?")
    for status, pattern in _STATUS_PATTERNS.items()
}
_TRUE = re.compile(
    r"true|yes|y|x|1|[✓✔☑✅]\ufe0f?|si|sim|oui|ja|tak|ano|da|evet|igen|kylla|да|так|はい|是|예"
    r"|verdadero|verdadeiro|vrai|wahr|vero|waar|истина"
)
_FALSE = re.compile(
    r"false|no|n|0|nao|non|nein|nee|nej|nie|ne|nu|hayir|nem|ei|нет|ні|いいえ|否|아니요"
    r"|falso|faux|falsch|onwaar|ложь"
)


def parse_boolean(value: str) -> bool | None:
    label = normalize_label(value)
    return True if _TRUE.fullmatch(label) else False if _FALSE.fullmatch(label) else None


@lru_cache(maxsize=256)
def parse_named_status(value: str) -> EntryStatus | None:
    label = normalize_label(value)
    matches = (status for status, regex in _STATUS_REGEXES.items() if regex.fullmatch(label))
    return next(matches, None)


def parse_status(value: str, field: StatusField, location: str) -> EntryStatus:
    """Return the status that `value` denotes in a field of type `field`.

    Raise `InvalidInputError`, naming `location` and `value`, if the status is unknown.
    """
    if value in ("", "-", "–", "—"):
        return EntryStatus.PENDING if field is StatusField.APPROVED_FLAG else EntryStatus.APPROVED
    if status := parse_named_status(value):
        return status
    flag = parse_boolean(value)
    if flag is not None and field is not StatusField.NAMED:
        is_approved = flag == (field is StatusField.APPROVED_FLAG)
        return EntryStatus.APPROVED if is_approved else EntryStatus.FORBIDDEN
    message = tr(
        '{}: unknown status "{}"; write approved, forbidden or pending, '
        'or yes and no under the title "Approved" or "Forbidden"'
    )
    raise InvalidInputError(message.format(location, value[:40]))
