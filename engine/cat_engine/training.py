"""The training pipeline: from raw translation units to a model directory."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from cat_engine.adaptation.checkpoint import Checkpoint, save_checkpoint
from cat_engine.adaptation.corpus import AdaptationText
from cat_engine.alignment.dictionary_prior import list_dictionary_stem_pairs
from cat_engine.alignment.lexicon import build_lexicon
from cat_engine.alignment.training import align_corpus
from cat_engine.drafts import NO_WORD_TRANSLATIONS, Pair, WordTranslations
from cat_engine.engine import Engine
from cat_engine.lm.joint_training import train_joint_model
from cat_engine.lm.kneser_ney import build_language_model
from cat_engine.model import Model, ModelMetadata, pack_words, save_model
from cat_engine.phrase_table.sampling import build_phrase_table
from cat_engine.phrase_table.suffix_array import build_suffix_array
from cat_engine.text.corpus import TOKEN
from cat_engine.text.corpus_reader import TrainingData, read_corpus
from cat_engine.text.recaser import train_recaser
from cat_engine.text.vocabulary import SOURCE, TARGET
from cat_engine.weights import save_weights

MAX_ADAPTATION_UNITS = 10_000
DICTIONARY_PRIOR_SENTENCE_LIMIT = 2000  # a larger corpus aligns well without the prior

StageProgressCallback = Callable[[str, float], None]


def build(
    pairs: Iterable[Pair],
    folder: Path,
    source_lang: str,
    target_lang: str,
    *,
    lessons: Sequence[Pair] = (),
    glosses: WordTranslations = NO_WORD_TRANSLATIONS,
    revision: int = 0,
    weights: Mapping[str, float] | None = None,
    progress: StageProgressCallback | None = None,
) -> None:
    """Train a model on `pairs` and write it to `folder`, which must not exist.

    `lessons` are the newest confirmed units, oldest first, disjoint from `pairs`. They are training
    data and also remain adaptation units, so corrections survive retraining. `glosses` is an
    alignment prior. `progress` receives the stage name and the completed fraction.
    """
    report_progress = progress or (lambda *_: None)
    report_progress("Reading the text", 0.0)
    data = read_corpus(chain(pairs, lessons))
    data.corpus.live[np.isin(data.unit_ids, [unit.id for unit in lessons])] = False
    model = _train_model(data, glosses, report_progress)

    report_progress("Writing the files", 0.97)
    folder.mkdir(parents=True)
    save_model(folder, model, ModelMetadata(source_lang, target_lang, data.spellings))
    empty_text = AdaptationText(np.zeros(0, TOKEN), np.zeros(0, TOKEN), np.zeros(0, np.int64))
    save_checkpoint(folder, Checkpoint(revision, empty_text, [], []), data.vocabulary)
    if weights:
        save_weights(folder, weights)
    if lessons:
        engine = Engine(folder, glosses)
        for index, unit in enumerate(lessons):
            if index % 100 == 0:
                report_progress("Going over the corrections", 0.97 + 0.03 * index / len(lessons))
            engine.learn(unit)
        engine.checkpoint(revision)


def _train_model(
    data: TrainingData, word_translations: WordTranslations, report_progress: StageProgressCallback
) -> Model:
    vocabulary, corpus, word_features = data.vocabulary, data.corpus, data.vocabulary.word_features
    dictionary_stem_pairs = list_dictionary_stem_pairs(
        word_translations
        if len(corpus.live) < DICTIONARY_PRIOR_SENTENCE_LIMIT
        else NO_WORD_TRANSLATIONS,
        vocabulary,
    )
    alignment = align_corpus(
        corpus,
        word_features,
        lambda fraction: report_progress("Aligning words", 0.1 + 0.3 * fraction),
        dictionary_stem_pairs,
    )
    jumps = np.array(alignment.jumps)
    del alignment  # frees the largest arrays of the training run
    for side_index, side in ((SOURCE, corpus.source), (TARGET, corpus.target)):
        side.tokens["word"] = vocabulary.mask_literals(side.tokens["word"])
        vocabulary.set_frequencies(side_index, side.tokens["word"])
    lexicon = build_lexicon(corpus, word_features)

    report_progress("Indexing phrases", 0.43)
    suffix_array = build_suffix_array(corpus.source.tokens["word"], len(word_features))
    phrase_table = build_phrase_table(corpus, suffix_array, data.user_sentence_count)

    report_progress("Modelling the language", 0.53)
    language_model = build_language_model(corpus.target)
    recaser = train_recaser(corpus, word_features)
    joint_model = train_joint_model(
        corpus,
        word_features,
        lambda fraction: report_progress("Modelling word choice", 0.65 + 0.32 * fraction),
    )
    words = pack_words(vocabulary.words)
    return Model(
        phrase_table,
        language_model,
        joint_model,
        recaser,
        lexicon,
        jumps,
        word_features,
        words,
        data.unit_ids,
    )
