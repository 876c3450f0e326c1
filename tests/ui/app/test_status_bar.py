from cat_tool.drafting.messages import EngineState
from testing.window_driver import run_event_loop


def test_status_bar_overflow_does_not_widen_window(open_editor):
    driver = open_editor("Stop.")
    driver.window.resize(1000, 600)
    driver.window.view.effort_status.throughput_label.setText("1,200 words/h · HTER 25% " * 4)
    driver.workspace.engine.state_changed.emit(EngineState(activity="training", progress=0.5))
    run_event_loop(0.1)
    assert (driver.window.view.engine_status.isVisible(), driver.window.width()) == (True, 1000)
