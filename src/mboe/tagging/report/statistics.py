"""What a labelled corpus holds: language shares, switch points, mixing indices and the commonest spans."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from mboe.core.messages import Message
from mboe.core.text import nfc
from mboe.tagging.text.documents import Document
from mboe.tagging.text.labels import NAME, Role, iso_code, role_by_name, stretches


@dataclass
class CorpusStatistics:
    """The indices count only words of one language: names, mixed words and punctuation are skipped."""

    texts: int = 0
    predicted_texts: int = 0
    classes: Counter[str] = field(default_factory=Counter)  # tokens of each class
    switches: Counter[tuple[str, str]] = field(default_factory=Counter)  # from a language, to a language
    switch_points: Counter[tuple[str, str]] = field(default_factory=Counter)  # the words on each side
    run_lengths: defaultdict[str, Counter[int]] = field(default_factory=lambda: defaultdict(Counter))
    # The wording of spans and of mixed and foreign words, by class and kind.
    phrases: defaultdict[tuple[str, str | None], Counter[str]] = field(
        default_factory=lambda: defaultdict(Counter)
    )
    text_cmis: Counter[float] = field(default_factory=Counter)  # how many texts have each CMI
    word_pairs: int = 0  # places where a switch could be

    def add(self, document: Document) -> None:
        if len(document.labels) != len(document.words):
            raise document.error(
                Message("tagging.no_labels_to_count", "has no labels to count. Tag it first.")
            )
        words = document.words
        runs: list[tuple[str, int]] = []
        last_word = ""
        for start, end, language, kind in stretches(document.labels):
            self.classes[language] += end - start
            if kind:
                wording = nfc(" ".join(words[start:end]))
                self.phrases[language, kind][wording if language == NAME else wording.lower()] += 1
            elif iso_code(language) in ("mul", "mis"):
                self.phrases[language, None].update(nfc(word).lower() for word in words[start:end])
            if role_by_name(language) not in (None, Role.LANGUAGE):
                continue
            if runs and runs[-1][0] == language:
                runs[-1] = language, runs[-1][1] + end - start
            else:
                if runs:
                    self.switches[runs[-1][0], language] += 1
                    self.switch_points[nfc(last_word).lower(), nfc(words[start]).lower()] += 1
                runs.append((language, end - start))
            last_word = words[end - 1]
        sizes: dict[str, int] = {}
        for language, length in runs:
            self.run_lengths[language][length] += 1
            sizes[language] = sizes.get(language, 0) + length
        total = sum(sizes.values())
        self.word_pairs += max(total - 1, 0)
        if words:
            self.texts += 1
            self.predicted_texts += bool(document.confidences)
            self.text_cmis[100 * (1 - max(sizes.values()) / total) if total else 0.0] += 1

    @property
    def tokens(self) -> int:
        return self.classes.total()

    @property
    def mixed_texts(self) -> int:
        return self.texts - self.text_cmis[0.0]

    @property
    def cmi(self) -> float:
        """Code-Mixing Index (Das and Gambäck 2014): the mean % of a text's words not in its main language."""
        return sum(cmi * texts for cmi, texts in self.text_cmis.items()) / max(self.texts, 1)

    @property
    def cmi_of_mixed_texts(self) -> float:
        return self.cmi * self.texts / max(self.mixed_texts, 1)

    @property
    def m_index(self) -> float:
        """Multilingual Index (Barnett et al. 2000): 0 for one language, 1 for equal shares of each."""
        sizes = [size for language, size in self.classes.items() if language in self.run_lengths]
        if len(sizes) < 2:
            return 0.0
        concentration = sum(size**2 for size in sizes) / sum(sizes) ** 2
        return (1 - concentration) / ((len(sizes) - 1) * concentration)

    @property
    def i_index(self) -> float:
        """Integration Index (Guzmán et al. 2016): the share of adjacent words whose languages differ."""
        return self.switches.total() / max(self.word_pairs, 1)
