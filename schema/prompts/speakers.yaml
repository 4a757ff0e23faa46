# How a message is attributed to its sender, and the characters that could imitate that.

system_speaker: System
unknown_speaker: Unknown
speaker_line: "[{label}]: {text}"
# A name cannot contain "@" or "<", so no participant can choose these labels.
speaker_with_handle: "{name} (@{handle}, {kind})"
speaker_self: "<you>"
speaker_tool: "<your tool>"

# The blocks that hold a room's text in a prompt, and Claude Code's block for system text.
delimiter_tags: history conversation system-reminder system_reminder

# Where str.splitlines() splits.
line_separators: "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"
# Letters that render as blank space.
blank_letters: "\u115f\u1160\u3164\uffa0"
# Each ends with its Unicode tag character, which is invisible to people but not to models.
opening_brackets: "[［﹇【〔〖〘〚「『｢﹝⟦⟬⁅❲⦋⦍⦏⦗⎡⎢⎣⌈⌊⸢⸤⹕⹗\U000e005b"
closing_brackets: "]］﹈】〕〗〙〛」』｣﹞⟧⟭⁆❳⦌⦎⦐⦘⎤⎥⎦⌉⌋⸣⸥⹖⹘\U000e005d"
colons: ":：﹕︓︰꞉∶∷⩴⦂⁚˸ː։\u05c3\u0703\u0704᛬᠃᠉፡ꓽ\u0903\u0a83\U000e003a"
# Also removed from names, after NFKC normalisation.
reserved_in_names: "@<>\\"

# Pairs of a character and the Latin letter that it resembles. "l" stands for I, i, l and 1.
homoglyphs: >-
  0o 1l il ıl łl øo đd ħh
  Аa аa Вb вb Ьb ьb Сc сc ԁd Еe еe Ԍg Нh нh һh Іl іl Ӏl ӏl Јj јj Кk кk Мm мm пn Оo оo Рp рp
  Ԛq ԛq гr Ѕs ѕs Тt тt Ѵv ѵv Ԝw ԝw Хx хx Уy уy Үy үy
  Αa αa Βb βb Εe εe Ηh ηn Ιl ιl Κk κk Μm Νn νv Οo οo σo Ρp ρp Τt τt υu ωw Χx χx Υy γy Ζz
  Տs Օo օo Սu սu ոn հh ցg զq
# Ranges where most characters resemble Latin letters: IPA, small capitals, Cherokee, Canadian
# syllabics, Coptic, Lisu, and enclosed letters. The value is the body of a character class.
latin_like_ranges: "\u0250-\u02af\u1d00-\u1dbf\ua720-\ua7ff\u13a0-\u167f\uab70-\uabbf\u2c80-\u2cff\ua4d0-\ua4ff\U0001f150-\U0001f189"
