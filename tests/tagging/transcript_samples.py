"""Model-written transcripts, laid out as ELAN and Praat save them."""

from itertools import count
from xml.sax.saxutils import escape

SPEECH = [(0.5, 2, "Che aha al centro"), (4, 6, "Ndaikuaái mba'e he'i"), (8, 9, "Oky hína")]
REPLIES = [(1.8, 3.5, "Nde piko rehóta"), (6.2, 7.5, "pero no sé")]
TRANSLATION = [(0.5, 2, "Voy al centro"), (4, 6, "No sé qué dijo"), (8, 9, "Está lloviendo")]


def eaf(*tiers):
    """A tier is a name, its attributes, and (start, end, text) or, for each parent annotation, its texts."""
    numbers, slots, body, ids = count(1), [], [], {}
    for name, attributes, entries in tiers:
        parent = attributes.get("PARENT_REF")
        attributes = {"LINGUISTIC_TYPE_REF": "dependent" if parent else "default-lt", **attributes}
        body.append(f'<TIER TIER_ID="{name}"' + "".join(f' {k}="{v}"' for k, v in attributes.items()) + ">")
        ids[name] = []
        for place, entry in enumerate(entries):
            previous = ""
            for text in ([entry] if isinstance(entry, str) else entry) if parent else entry[2:]:
                ids[name].append(id := f"a{next(numbers)}")
                if parent:
                    tag, links = "REF_ANNOTATION", f'ANNOTATION_REF="{ids[parent][place]}"{previous}'
                    previous = f' PREVIOUS_ANNOTATION="{id}"'
                else:
                    slots += entry[:2]
                    tag = "ALIGNABLE_ANNOTATION"
                    links = f'TIME_SLOT_REF1="ts{len(slots) - 1}" TIME_SLOT_REF2="ts{len(slots)}"'
                value = f"<ANNOTATION_VALUE>{escape(text)}</ANNOTATION_VALUE>"
                body.append(f'<ANNOTATION><{tag} ANNOTATION_ID="{id}" {links}>{value}</{tag}></ANNOTATION>')
        body.append("</TIER>")
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<ANNOTATION_DOCUMENT AUTHOR="" DATE="2026-01-05T10:00:00-03:00" FORMAT="3.0" VERSION="3.0">',
        '<HEADER MEDIA_FILE="" TIME_UNITS="milliseconds">',
        f'<PROPERTY NAME="lastUsedAnnotationId">{next(numbers) - 1}</PROPERTY></HEADER>',
        "<TIME_ORDER>",
        *(f'<TIME_SLOT TIME_SLOT_ID="ts{n}" TIME_VALUE="{t * 1000:.0f}"/>' for n, t in enumerate(slots, 1)),
        "</TIME_ORDER>",
        *body,
        '<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="default-lt" TIME_ALIGNABLE="true"/>',
        '<LINGUISTIC_TYPE CONSTRAINTS="Symbolic_Subdivision" LINGUISTIC_TYPE_ID="dependent"/>',
        '<LOCALE LANGUAGE_CODE="es"/>',
        '<CONSTRAINT STEREOTYPE="Symbolic_Subdivision"/>',
        '<CONTROLLED_VOCABULARY CV_ID="gestos"/>',
        "</ANNOTATION_DOCUMENT>",
    ]
    return "\n".join(lines) + "\n"


def textgrid(tiers, short=False):
    """From each tier's name and its (start, end, text)."""
    lines = ["xmin = 0 ", "xmax = 10 ", "tiers? <exists> ", f"size = {len(tiers)} ", "item []: "]
    for number, (name, intervals) in enumerate(tiers.items(), 1):
        lines += [f"    item [{number}]:", 'class = "IntervalTier" ', f'name = "{name}" ']
        lines += ["xmin = 0 ", "xmax = 10 ", f"intervals: size = {len(intervals)} "]
        for place, (start, end, text) in enumerate(intervals, 1):
            quoted = text.replace('"', '""')
            lines += [f"intervals [{place}]:", f"xmin = {start} ", f"xmax = {end} ", f'text = "{quoted}" ']
    if short:
        lines = [line.split(" = ", 1)[-1].replace("tiers? ", "") for line in lines if "]:" not in line]
    return 'File type = "ooTextFile"\nObject class = "TextGrid"\n\n' + "\n".join(lines) + "\n"
