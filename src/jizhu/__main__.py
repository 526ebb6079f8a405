import sys


def main() -> None:
    match sys.argv[1:]:
        # A host waits for these on every prompt, and the command line takes longer to import than they run.
        case ["hook", "claude-code" | "codex" as host, "-w", workspace] | [
            "-w",
            workspace,
            "hook",
            "claude-code" | "codex" as host,
        ]:
            from jizhu.hosts.desk.hook import run

            run(host, workspace)
        case ["hook", "claude-code" | "codex" as host]:
            from jizhu.hosts.desk.hook import run

            run(host, None)
        case _:
            from jizhu import cli

            cli.main()


if __name__ == "__main__":
    main()
