"""The command serve."""

import click

from jizhu.cli.app import App, cli
from jizhu.translation import tr


@cli.command(example="jizhu serve\ncurl http://127.0.0.1:9800/api/kb")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=9800, metavar="N", help="9800 unless given; 0 for any."
)
@click.option("--host", default="127.0.0.1", help="The address to listen on. Any but loopback needs a token.")
@click.option("--token", envvar="JIZHU_TOKEN", help="What callers must send. Safer as JIZHU_TOKEN.")
@click.pass_obj
def serve(app: App, port: int, host: str, token: str | None) -> None:
    """Serve the dashboard and the HTTP API."""
    from jizhu.server import listening

    def announce(url: str) -> None:
        app.show(
            {"url": url},
            lambda _: tr("Serving {path} at {url} (Ctrl+C stops it)", path=app.memory.path, url=url),
        )

    listening.serve(app.memory.path, host, port, token, announce)
