"""The methods of `jizhu.Memory`, one module for each family of commands. They delegate and hold no logic.

Each method imports what it calls, so that a quick command does not pay for the libraries of a slow one.
"""
