"""Negation lexicons by language. Each item is a regular expression for a whole lowercase word."""

from typing import NamedTuple


class NegationLexicon(NamedTuple):
    """Space-separated patterns. In a pattern, `_` matches whitespace and `~` any letters."""

    primary: str  # each occurrence negates one clause
    concord: str = ""  # negates alone, or shares another word's negation: "no ... nada"
    implicit: str = ""  # may translate a negation, but need not be translated by one
    idioms: str = ""  # contain a negator, and count as implicit


_NO = r"no(?!\s?\.\s*\d)"  # "No. 2" abbreviates "number"
_ROMANCE_PREFIXES = "in~vel in~ble~ im~ble~ irr~ inv[aáà]l~ inc[ao]~ ina[ccdpt]~ ine[sfx]~ insu~"
_SCANDINAVIAN_IMPLICIT = "[uo]~(?:ig|igt|ige|iga|bar|bart|et|ad|at|nt|nd|dt|nde) ~l[øö]s~ mis~"
_SLAVIC_IMPLICIT = "bez~ b[eé]z ne~ nie~ ni~ chyb~ błąd błęd~ zak[aá]z~ pouze jen len tylko samo"
_SERBO_CROATIAN = NegationLexicon(
    "ne ni(?:je|su|sam|si|smo|ste) nem[ao]~ neć~ не ни(?:је|су|сам|си|смо|сте) нем[ао]~ нећ~",
    "ni niti nikad~ ništa nit?ko nijed~ bez ни нити никад~ ништа нико ниједа?н~ без",
    f"{_SLAVIC_IMPLICIT} не~ бе[зс]~ само zabran~ забран~",
)
_MALAY = NegationLexicon(
    "tidak~ tak bukan~ jangan~ belum", "tanpa tiada", "gagal dilarang hanya non~ nir~ kecuali salah"
)

LEXICONS = {
    "en": NegationLexicon(
        rf"not cannot never without ~n't {_NO}",
        "neither nor none nothing nobody nowhere",
        "un(?!der|i[tfqvoc]|ix)~ non~ [a-z]~less(?:ly)? in~[ai]bl[ey] im~[ai]bl[ey] irre~ ille~ "
        "in(?:valid|correct|complete|active|sufficien|consisten|accura|adequa|appropria|secur"
        "|dependen|defini|effic|effect|frequen|abilit|experien|ert|tact|nocen)~ improper~ "
        "dis(?:abl|allow|agree|like|regard|courag|connect|continu|card|approv|satis|miss)~ "
        "deactivat~ fail~ miss(?:ing|e[ds])? lack~ absen~ avoid~ prevent~ prohibit~ forb[ia]d~ "
        "den(?:y|ie[ds]) refus~ reject~ ignor~ omit~ exclu~ skip~ except otherwise instead rather "
        "only hardly barely scarcely seldom rarely few yet wrong~ bad illegal error free empty "
        "stop~ off out_of outside other_than regardless whether false cease[ds]? lest declin~ "
        "neglect~ silent solely zero away",
        "not_(?:only|just) no_(?:matter|doubt) or_not not_least",
    ),
    "es": NegationLexicon(
        f"{_NO} sin",
        "nunca jamás tampoco ni nada nadie ningún ningun[oa]s?",
        f"{_ROMANCE_PREFIXES} des(?:activ|conoc|conect|habilit|marc|aconsej|cart|aprob|acuerd)~ "
        "in(?:útil|segur|necesari|defin|depend|determin|just|usual|sign|tact|frecu|alter)~ ile~ "
        "ilimit~ fall[aoó]~ falt~ carec~ carent~ evit~ imp[ie]d~ prohib~ prohíb~ ignor~ omit~ "
        "exclu~ error~ erróne~ s[oó]lo solamente únicamente apenas salvo excepto aún todavía "
        "dej[aeoó]~_de nieg~ neg[aóo]~ rechaz~ ausen~ mal poc[oa]s? vací[oa]s? fuera "
        "en_(?:lugar|vez) contrario",
        "sin_(?:embargo|duda) no_obstante no_s[oó]lo no_solamente o_no si_no(?=,) a_no_ser",
    ),
    "de": NegationLexicon(
        "nicht kein(?:e[mnrs]?|s)? nie niemals ohne",
        "nichts niemand~ nirgend~ weder nein keinerlei keinesfalls keineswegs",
        "un(?!ter|d\\b|s\\b|ser|i[vxc]|ten\\b)~ nicht~ ~los(?:e[mnrs]?)? ~frei(?:e[mnrs]?)? "
        "in(?:aktiv|kompat|korrekt|konsist)~ deaktiv~ fehl~ falsch~ verbot~ verhinder~ "
        "vermeid~ ignorier~ verweiger~ scheiter~ mangel~ nur erst kaum außer sonst "
        "ander[en]+falls statt anstatt anstelle leer~ egal noch",
        "nicht_nur oder_nicht",
    ),
    "fr": NegationLexicon(
        # Alone, "ne" is expletive or restrictive: "ne ... que".
        r"n(?:e\b|')(?=[^.,;]{0,60}\b(?:pas|jamais|rien|aucune?|plus(?!\squ)|ni|nulle)\b) sans",
        "pas non jamais rien aucune? ni nulle_part nullement",
        f"{_ROMANCE_PREFIXES} in(?:util|connu|d[eé]fin|d[eé]pend|chang|just)~ ill[eéi]~ "
        "d[eé]s(?:activ|accord)~ d[eé]conseill~ [eé]ch[eo][cu]~ manqu~ [eé]vit~ emp[eê]ch~ "
        "interdi~ ignor~ refus~ absen~ erreur seule?s? seulement uniquement sauf sinon gu[eè]re "
        "personne nul~ peu mal mauvais~ vide~ cess~ au_lieu plut[oô]t "
        "ne n' contre n[eé]glig~ d[eé]sappr~",
        "non_seulement ou_(?:non|pas) sans_(?:doute|cesse) n'est-ce_pas (?:un|ce|premier)_pas",
    ),
    "pt": NegationLexicon(
        "não sem",
        "nunca jamais nem nada ninguém nenhum~ tampouco",
        f"{_ROMANCE_PREFIXES} in~veis im~ve[li]s? inútil des(?:ativ|conhec|necess|lig|abilit)~ "
        "falh~ falt~ evit~ imped~ proib~ ignor~ erro~ só apenas somente exceto ainda senão",
        "não_(?:só|apenas|obstante) ou_não",
    ),
    "it": NegationLexicon(
        "non senza",
        "no mai né niente nulla nessun~ neanche nemmeno neppure",
        "in~bil[ei] im~bil[ei] in(?:util|attiv|valid|compl|suff)~ dis(?:attiv|abilit)~ "
        "sconosciut~ fall~ manc~ evit~ imped~ viet~ ignor~ err[oa]~ solo soltanto tranne "
        "altrimenti priv[oaie]",
        "non_(?:solo|appena) o_no (?:finché|meno_che)_non",
    ),
    "ca": NegationLexicon(
        "no",
        "mai ni res ningú tampoc sense",
        f"{_ROMANCE_PREFIXES} cap des(?:activ|coneg)~ fall~ falt~ manc~ evit~ prohib~ error només",
        "no_(?:només|obstant)",
    ),
    "ro": NegationLexicon(
        "nu n(?=-)", "nici~ nimic nimeni fără", "ne~ in~bil~ im~bil~ eșu~ lips~ interzi~ doar numai"
    ),
    "nl": NegationLexicon(
        "niet geen nooit zonder",
        "niets niks niemand nergens noch nee",
        "on(?!der|s\\b|ze\\b|t[vwsd])~ ~lo(?:os|ze) mislukt~ ontbre~ verboden vermijd~ voorkom~ "
        "uitgeschakeld fout~ alleen slechts pas tenzij anders",
        "niet_alleen al_dan_niet",
    ),
    "sv": NegationLexicon(
        "inte ej aldrig", "ing(?:en|et|a)~ nej varken icke", f"{_SCANDINAVIAN_IMPLICIT} utan sakn~"
    ),
    "da": NegationLexicon(
        "ikke aldrig", "ingen~ intet nej hverken uden", f"{_SCANDINAVIAN_IMPLICIT} mangl~ kun"
    ),
    "nb": NegationLexicon(
        "ikke aldri", "ingen~ intet nei h?verken uten", f"{_SCANDINAVIAN_IMPLICIT} mangl~ bare"
    ),
    "fi": NegationLexicon(
        "e(?:i|n|t|mme|tte|ivät)(?:k[öä])? äl(?:ä|kää)(?:kä)? ettei~ ellei~",
        "ilman",
        "epä~ ~t[oö]n ~tt[oö]m~ ~m[aä]tt[aä] puutt~ virhe~ kiellet~ vain koskaan",
    ),
    "et": NegationLexicon("ei ära ärge pole~", "mitte ega ilma", "~matu~ ~mata eba~ puudu~ keela~"),
    "hu": NegationLexicon(
        "nem ne nincs~", "sem se soha~ semmi~ senki~ sincs~ nélkül~", "~t[ae]?l[ae]n~ tilos hi[bá]~"
    ),
    "pl": NegationLexicon("nie", "nigdy nic nikt żad~ ani bez", f"{_SLAVIC_IMPLICIT} brak~ zabr~"),
    # Czech, Slovak, Lithuanian and Latvian negate a verb with a prefix, as many other words start.
    "cs": NegationLexicon(
        "ne není nejsou nelze ne(?:m[ůáo]|byl|bud|sm)~", "nikdy žádn~ bez", _SLAVIC_IMPLICIT
    ),
    "sk": NegationLexicon("nie ne(?:m[ôáo]|bol|bud|sm)~", "nikdy žiad~ bez", _SLAVIC_IMPLICIT),
    "lt": NegationLexicon("ne nėra negal~", "niek~ joki~", "ne~ be klaid~ draudž~"),
    "lv": NegationLexicon("ne nav nevar~", "nekad nē bez", "ne~ kļūd~ aizlieg~"),
    "sl": NegationLexicon("ne ni niso nima~", "nikoli nič noben~ brez", _SLAVIC_IMPLICIT),
    "hr": _SERBO_CROATIAN,
    "bs": _SERBO_CROATIAN,
    "sr": _SERBO_CROATIAN,
    "ru": NegationLexicon(
        "не нет нельзя",
        "ни никогда ничего ничто никто никак~ нигде без",
        "не~ бе[зс]~ отсутств~ запрещ~ ошиб~ сбой избе[гж]~ отключ~ только кроме иначе",
        "не_только тем_не_менее пока_не",
    ),
    "uk": NegationLexicon(
        "не нема~", "ні ніколи нічого ніхто жод~ без", "не~ без~ відсутн~ заборон~ помил~ лише"
    ),
    "bg": NegationLexicon("не няма~", "нито никога нищо никой без", "не~ бе[зс]~ липс~ забран~"),
    "el": NegationLexicon(
        "δεν? μην?",
        "όχι ούτε ποτέ τίποτα κανέν~ καμία χωρίς",
        "αδ[υύ]να~ απ[οέ]τυχ~ άγνωστ~ άκυρ~ απαγορ~ απενεργ~ σφάλμα μόνο",
    ),
    "tr": NegationLexicon(
        "değil~ yok(?:tur)? ~m[ae](?:yın|yin|yınız|yiniz|z|dı|di) ~m[ıiuü]yor~",
        "hayır asla",
        "~m[ae][ydmzs]~ ~s[ıiuü]z~ hiç~ yok~ yasak~ hata~ dışı~ ~m[ae]",
    ),
    "ar": NegationLexicon(
        "[وف]?(?:لا|لم|لن|ليس~)",
        "[وب]?(?:دون|بلا)",
        "~غير ~عدم [وف]?ما [أإ]لا ~تعذ~ فشل~ ممنوع ~حظر أبد~ فقط خطأ",
    ),
    "he": NegationLexicon("[וש]?(?:לא|אי[ןנ]~)", "ללא בלי", "ו?אל ~לא ~אי[ןנ]~ אי בלתי אסור נכשל~"),
    "fa": NegationLexicon(
        "نه نیست~ نمی~ ندار~ نکن~ نشد~ نباید", "هرگز بدون", "ن~ هیچ~ غیر~ بی~ عدم"
    ),
    "hi": NegationLexicon("नहीं मत", "न ना बिना", "अ~ गैर~ विफल त्रुटि केवल"),
    "id": _MALAY,
    "ms": _MALAY,
    "vi": NegationLexicon(
        "đừng chưa chẳng không(?!\\s*\\?|_gian|_khí)", "", "không vô bất cấm lỗi"
    ),
    # The following patterns match anywhere in a word.
    "th": NegationLexicon("ไม่ อย่า(?!ง) ห้าม", "", "ไร้ มิ ปราศจาก ล้มเหลว ผิด"),
    "ko": NegationLexicon(
        "않 없 아[니닙닌님] 못[하합했한] 마십시오 마세요", "", "안 못 말 불 미 비 무 금지 실패"
    ),
    "ja": NegationLexicon(
        "ません ないで(?=くだ|下) ない なかった",
        "",
        "なく なし なけ ず ぬ 不 無 非 未 否 禁 失敗 以外 妨 防 避",
        "なければ(?:なりません|ならない|いけません) "
        "かもしれ(?:ません|ない) 少ない しか~(?:ません|ない)",
    ),
    "zh": NegationLexicon(
        "不 没 沒 勿 无法 無法",
        "",
        "无 無 未 非 否 别 別 禁 免 失败 失敗 缺",
        "不[同过過仅僅但断斷少久管论論错錯然]",
    ),
}
PRIVATIVE_PREPOSITIONS = frozenset(
    {"without", "sin", "sem", "sans", "senza", "sense", "ohne", "zonder", "bez", "без"}
)
# Negators that often paraphrase a positive expression: "safely" as "sin riesgos".
WEAK_NEGATORS = PRIVATIVE_PREPOSITIONS | {"ない"}
SUBSTRING_LANGUAGES = frozenset({"ja", "ko", "th", "zh"})
