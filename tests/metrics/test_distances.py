from sacrebleu.tokenizers.tokenizer_ter import TercomTokenizer

from cat_tool.metrics.distances import compute_edit_metrics


def test_compute_edit_metrics_clears_tokenizer_cache():
    for number in range(50):
        assert (
            compute_edit_metrics(f"Abre la lima {number}", f"Abre el fichero {number}").edits == 2
        )
    assert TercomTokenizer.__call__.cache_info().currsize < 10
