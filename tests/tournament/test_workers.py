"""Worker processes, and the events of a run."""

import io
import pickle
import re
import subprocess
import sys
import threading
import time

import psutil
import pytest

import arena
from arena.news import Note, Progress, TaskEnded, TaskStarted, Terminal, listening
from arena.tournament import executors, schedule
from arena.tournament.news import MatchFinished, RunFinished, RunReported
from tests.club import eventually, stored_batches


def test_a_long_match_is_summarised_the_same_however_it_is_split(club, monkeypatch):
    """The learnt part of luck sees all earlier deals and no later one, whoever summarises them."""
    keys = {"bots": ["Threshold", "Chaser"], "games": 1200, "analysis": True, "fresh": True}
    whole = club.run(**keys).to_json()
    monkeypatch.setattr(schedule, "MAX_DEALS_A_BATCH", 50)
    assert {club.run(workers=n, **keys).to_json() for n in (1, 2, 5)} == {whole}


def test_small_matches_share_a_task_and_are_summarised_as_they_are_alone(club, monkeypatch):
    sizes = []
    submit = executors.Processes.submit

    def counting(executor, method, *arguments):
        if method.__name__ == "summarise":
            sizes.append(len(arguments[0]))
        return submit(executor, method, *arguments)

    monkeypatch.setattr(executors.Processes, "submit", counting)
    keys = {"bots": "builtin", "games": 500, "analysis": True, "fresh": True}
    monkeypatch.setattr(schedule, "_GATHERING_SECONDS", 99)
    heard = []
    with listening(heard.append):
        together = club.run(**keys)
    assert max(event.amount for event in heard if isinstance(event, Progress)) > 500
    assert sum(sizes) == len(together.matches) and 1 < max(sizes) <= 4
    sizes.clear()
    monkeypatch.setattr(schedule, "_GATHERING_SECONDS", 0)
    assert club.run(**keys).to_json() == together.to_json() and set(sizes) == {1}


@pytest.mark.slow
def test_a_script_with_threads_gets_the_same_results(club):
    club.example("moody")
    keys = {"bots": ["Moody", "Optimal", "Random"], "analysis": True, "fresh": True}
    found = []
    thread = threading.Thread(target=lambda: found.append(club.run(**keys)))
    thread.start()
    thread.join()
    assert found == [club.run(**keys)]


def test_a_listener_hears_progress_notes_and_matches_in_order(club):
    heard = []
    with listening(heard.append):
        results = club.run(bots=["Timid", "Random", "Grandma"])
    assert sum(event.amount for event in heard if isinstance(event, Progress)) == results.games
    assert tuple(e.match for e in heard if isinstance(e, MatchFinished)) == results.matches
    assert [e.results for e in heard if isinstance(e, RunFinished)] == [results]
    assert heard[-2:] == [Note("Report: results/cup.html"), RunReported(results)]


def test_reused_games_count_as_progress_and_not_as_speed(club, monkeypatch):
    club.run(bots=["Timid", "Random"])
    heard = []
    with listening(heard.append):
        club.run(bots=["Timid", "Random", "Grandma"])
    steps = [event for event in heard if isinstance(event, Progress)]
    assert (sum(e.amount for e in steps), sum(e.reused for e in steps)) == (60, 20)
    screen = io.StringIO()
    screen.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", screen)
    terminal = Terminal()
    terminal(TaskStarted("", "games", 100))
    time.sleep(0.15)  # A bar is drawn at most ten times a second.
    terminal(Progress(90, reused=90))
    terminal(TaskEnded())
    assert re.search(r"90/100 .* \? games/s", screen.getvalue())


@pytest.mark.slow
def test_a_run_leaves_no_process_or_open_file_behind(club):
    club.example("moody", "actuary")
    club.run()
    us = psutil.Process()
    before = us.children(recursive=True), us.num_fds()
    club.run(fresh=True)
    assert (us.children(recursive=True), us.num_fds()) == before


@pytest.mark.slow
def test_a_killed_worker_stops_the_run_and_blames_nobody(club):
    gate = club.write("wait", "")
    club.bot("Waits", f"while os.path.exists({str(gate)!r}): time.sleep(0.01)", "import os, time")
    file = club.tournament(bots=["Random", "Timid", "Waits"], limits={"move_seconds": 99})
    process = club.start("run", file, "--workers", 2)
    eventually(lambda: stored_batches(club) == 2)
    coordinator = psutil.Process(process.pid)
    next(each for each in coordinator.children() if each.cmdline() == coordinator.cmdline()).kill()
    _, err = process.communicate()
    assert process.returncode == 1 and "worker's process was killed. Run the same command" in err
    eventually(lambda: not club.survivors())
    gate.unlink()
    assert not arena.run(file).faults


@pytest.mark.slow
@pytest.mark.parametrize("sent", [b"", pickle.dumps("cut short")[:-5]])
def test_a_worker_ends_quietly_if_the_run_stops_while_it_starts(sent):
    command = executors.python_command("tournament.worker")
    ended = subprocess.run(command, input=sent, capture_output=True, check=False)
    assert (ended.returncode, ended.stderr) == (0, b"")


def test_a_worker_that_is_killed_while_it_starts_interrupts_the_run(club, monkeypatch):
    send = executors._send

    def kill_and_send(worker, message):
        if worker.process.is_running():
            worker.process.kill()
            worker.process.wait()
        send(worker, message)

    monkeypatch.setattr(executors, "can_fork", lambda: False)
    monkeypatch.setattr(executors, "_send", kill_and_send)
    with pytest.raises(arena.ArenaError, match="worker's process was killed"):
        club.run(bots=["Timid", "Random"], workers=2)
