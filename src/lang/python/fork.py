"""From Python 3.14, multiprocessing starts a fork server, whose Unix socket the sandbox denies."""

import sys

if sys.version_info >= (3, 14):
    import multiprocessing.context

    contexts = vars(multiprocessing.context)
    contexts["_default_context"]._default_context = contexts["_concrete_contexts"]["fork"]
