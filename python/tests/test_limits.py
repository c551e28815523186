"""Limits, signals and threads. Each long question here would take hours if it were not stopped."""

import signal
import subprocess
import sys
import threading

import dp_engine as dp
import numpy as np
import pytest

LONG = {
    "one instance": "dp.lattice([(1, 1), (1, 0), (0, 1)], 0.5, lengths=(3_000_000,) * 2).soft_best",
    "a batch": "dp.chain(np.broadcast_to(0.5, (10**7, 2000, 40)), np.eye(40)).best",
    "control": "dp.control(range(-9999, 9999), 0.5, levels=10**7, discount=0.5).solve",
    "a recurrence": "dp.recurrence(0, lambda _: itertools.repeat((-np.inf,))).best",
}
SCOPE = "import itertools, dp_engine as dp, numpy as np"


def long_question(name):
    scope = {}
    exec(SCOPE, scope)
    return eval(LONG[name], scope)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("name", LONG)
def test_the_time_limit_holds_for_the_whole_question(name, threads):
    with pytest.raises(TimeoutError, match="50ms"):
        long_question(name)(time_limit=0.05, threads=threads)


@pytest.mark.skipif(sys.platform == "win32", reason="it has no timers that send signals")
@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("name", LONG)
def test_ctrl_c_stops_a_question(name, threads):
    program = f"""{SCOPE}, signal
question = {LONG[name]}
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.2)
question(threads={threads})"""
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, timeout=60
    )
    assert done.stderr.splitlines()[-1] == "KeyboardInterrupt"


@pytest.mark.skipif(sys.platform == "win32", reason="it cannot send a signal to one thread")
def test_other_threads_run_during_a_question():
    """Only a thread that runs can send the signal which ends the question."""

    def stop(*_):
        raise InterruptedError

    previous = signal.signal(signal.SIGUSR1, stop)
    main = threading.get_ident()
    sender = threading.Timer(0.2, lambda: signal.pthread_kill(main, signal.SIGUSR1))
    try:
        with pytest.raises(InterruptedError):
            sender.start()
            long_question("one instance")(time_limit=60)
    finally:
        signal.signal(signal.SIGUSR1, previous)


@pytest.mark.parametrize(
    "question",
    [
        dp.chain(np.zeros((3, 2000)), np.eye(2000)).best,
        dp.chain(np.zeros((100, 100, 100)), 0).gradient,
        dp.spans(np.zeros((2000, 2)), 0).best,
        dp.control([0], 0, levels=1000, horizon=1000).solve,
        lambda **limit: dp.chain(np.zeros((30, 3)), 0).sample(10**12, **limit),
        lambda **limit: dp.chain(np.zeros((1000, 300, 2)), 0).witness(**limit),
    ],
)
def test_the_memory_limit_counts_tables_and_results(question):
    with pytest.raises(MemoryError, match="memory limit"):
        question(memory_limit=1 << 20)


def test_an_instance_that_does_not_fit_its_share_runs_alone():
    model = dp.spans(np.random.default_rng(0).normal(size=(8, 150, 2)), 0)
    least = next(limit for limit in 1.3 ** np.arange(40, 70) if fits(model, limit))
    assert model.witness(memory_limit=least, threads=8) == model.witness()


def fits(model, limit):
    try:
        model.witness(memory_limit=limit, threads=1)
    except MemoryError:
        return False
    return True


def test_memory_that_the_system_refuses_is_an_error_under_any_limit():
    with pytest.raises(MemoryError):
        dp.chain(np.broadcast_to(0.0, (2, 10**15)), 0).best(memory_limit=float("inf"))


def test_the_error_is_that_of_the_first_instance_that_has_one():
    emission = np.zeros((64, 100, 20))
    emission[[9, 10, 50], 99, 0] = np.nan
    with pytest.raises(ValueError, match=r"emission\[9, 99, 0\]"):
        dp.chain(emission, np.eye(20)).best(threads=4)


def test_tiny_instances_that_a_thread_takes_together_keep_their_answers_and_errors():
    rng = np.random.default_rng(0)
    emission, transition = rng.normal(size=(2000, 10, 5)), rng.normal(size=(5, 5))
    model = dp.chain(emission, transition)
    for limit in 1 << 16, 1 << 30:
        assert (model.best(threads=8, memory_limit=limit) == model.best(threads=1)).all()
    emission[[1001, 1002, 1020], 3, 0] = np.nan
    with pytest.raises(ValueError, match=r"emission\[1001, 3, 0\]"):
        model.best(threads=8)
