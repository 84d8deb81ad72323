"""Keeps calls into the library in step with Ctrl-C and with forks."""

import os
import threading
from collections.abc import Callable
from typing import Any, TypeVar

from . import _core

T = TypeVar("T")

_CANCEL_ROUNDS = 5
_CANCEL_SECONDS = 0.01

os.register_at_fork(before=_core.before_fork, after_in_parent=_core.after_fork)


def interruptibly(function: Callable[..., T], *arguments: Any) -> T:
    """Makes a call that may take long, so that a signal's exception does not wait for its end.

    Python runs signal handlers on the main thread only, and never inside C. So the call goes to
    another thread. If it is given up, it is cancelled; that thread keeps all that it uses alive.
    """
    if threading.current_thread() is not threading.main_thread():
        return function(*arguments)
    values: list[T] = []
    errors: list[BaseException] = []
    done = threading.Lock()
    done.acquire()

    def call() -> None:
        try:
            values.append(function(*arguments))
        except BaseException as error:
            errors.append(error)
        done.release()

    thread = threading.Thread(target=call, name="rastrum", daemon=True)
    try:
        thread.start()
    except RuntimeError:  # no thread is to be had, as when the interpreter is ending
        return function(*arguments)
    try:
        # The signal may reach another thread, and would not end an endless wait.
        while not done.acquire(timeout=0.05):
            pass
    except BaseException:
        for _ in range(_CANCEL_ROUNDS):
            _core.cancel_thread(thread.ident or 0)
            if values or errors or done.acquire(timeout=_CANCEL_SECONDS):
                break
        raise
    thread.join()
    if errors:
        raise errors.pop()
    return values[0]
