"""Gmail's label ids, from the ways that exports spell them."""

import csv
from pathlib import PurePath

# Takeout writes labels in the account's language, and mail programs name their folders in theirs.
SPELLINGS = {
    "SPAM": "spam|junk|junk e-mail|junk email|indésirables|correo no deseado|迷惑メール|垃圾邮件|спам",
    "TRASH": "trash|bin|deleted items|deleted messages|corbeille|papierkorb|papelera|lixeira|cestino|prullenbak"
    "|ゴミ箱|已删除邮件|корзина",
    "SENT": "sent|sent mail|sent items|sent messages|envoyés|messages envoyés|gesendet|enviados|enviado|inviati"
    "|posta inviata|verzonden|送信済み|送信済みメール|已发邮件|отправленные",
    "DRAFT": "draft|drafts|brouillons|entwürfe|borradores|rascunhos|bozze|concepten|下書き|草稿|черновики",
    "STARRED": "starred|suivis|messages suivis|markiert|destacados|com estrela|speciali|met ster|スター付き|已加星标"
    "|помеченные",
    "CHAT": "chat",
    "INBOX": "inbox",
    "UNREAD": "unread",
    "IMPORTANT": "important",
    "CATEGORY_PERSONAL": "category personal",
    "CATEGORY_SOCIAL": "category social",
    "CATEGORY_PROMOTIONS": "category promotions",
    "CATEGORY_UPDATES": "category updates",
    "CATEGORY_FORUMS": "category forums",
}
IDS = {spelling: label for label, spellings in SPELLINGS.items() for spelling in spellings.split("|")}
FOLDERS = frozenset({"SPAM", "TRASH", "SENT", "DRAFT"})
MAILDIR_FLAGS = {"F": "STARRED", "T": "TRASH", "D": "DRAFT"}  # https://cr.yp.to/proto/maildir.html


def labels_of_header(x_gmail_labels: str) -> frozenset[str]:
    names = (name.strip() for name in next(csv.reader([x_gmail_labels]), []))
    return frozenset(IDS.get(name.casefold(), name) for name in names if name)


def labels_of_path(inside: PurePath) -> frozenset[str]:
    """What a message's folder, or its Maildir flags, say about it."""
    folders = (part.casefold().removesuffix(".mbox").rpartition(".")[2] for part in inside.parts)
    _, is_maildir, flags = inside.name.rpartition(":2,")
    flagged = {label for flag, label in MAILDIR_FLAGS.items() if is_maildir and flag in flags}
    return FOLDERS.intersection(IDS.get(folder) for folder in folders) | flagged
