from pathlib import Path

import click


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default="schemas")
def command(folder: Path) -> None:
    """Write the messages' JSON Schema, AsyncAPI and OpenAPI into FOLDER."""
    from belieftrack_worker.schemas import documents

    folder.mkdir(parents=True, exist_ok=True)
    for name, content in documents().items():
        (folder / name).write_bytes(content)
        click.echo(folder / name)
