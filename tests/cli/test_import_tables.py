from contextlib import closing

from app.campaign.campaign import Campaign


def read_custom_tables(path):
    with closing(Campaign(path)) as campaign:
        tables = campaign.table_library.custom_tables.values()
        return {table.name: [row.text for row in table.rows] for table in tables}


def test_add_stores_tables_and_reports_guesses_and_replacements(run_cli, vale_path, tmp_path):
    (tmp_path / "fen.md").write_text("# Fen\n1-3 Eels\n4 [[Birds]]\n# Birds\n- Heron\n- Egret")
    result = run_cli("import fen.md vale.hexwend --add")
    assert "2 tables" in result.stdout and "Fen as 1d4" in result.stdout and "replace" not in result.stdout
    (tmp_path / "birds.csv").write_text("Result,Weight\nCrane,2\nRail,1")
    result = run_cli("import birds.csv vale.hexwend --add --replace")
    assert "replace those of the same name (1): birds" in result.stdout
    assert read_custom_tables(vale_path) == {"Fen": ["Eels", "[[Birds]]"], "birds": ["Crane", "Rail"]}


def test_name_conflict_keeps_both_tables_and_renames_calls(run_cli, vale_path, tmp_path):
    for bird_name in ("Heron", "Heron", "Crane"):
        (tmp_path / "fen.md").write_text(f"# Fen\n1-3 Eels\n4 [[Birds]]\n# Birds\n- {bird_name}\n- Egret")
        result = run_cli("import fen.md vale.hexwend --add")
    assert "name is taken (2)" in result.stdout
    assert read_custom_tables(vale_path) == {
        "Fen": ["Eels", "[[Birds]]"],
        "Birds": ["Heron", "Egret"],
        "Fen 2": ["Eels", "[[Birds 2]]"],
        "Birds 2": ["Crane", "Egret"],
    }


def test_as_option_overrides_detection(run_cli, vale_path, tmp_path):
    (tmp_path / "fen.txt").write_text("Eels\nHerons")
    assert "--as tables" in run_cli("import fen.txt vale.hexwend --add").stderr
    assert "equally likely" in run_cli("import fen.txt vale.hexwend --add --as tables").stdout
    (tmp_path / "moor.txt").write_text("1-3 Grouse\n4 A hag")
    assert run_cli("import moor.txt vale.hexwend --add --as map").exit_code == 1
    assert "hexes" in run_cli("import vale.txt vale.hexwend --add").stdout
    assert read_custom_tables(vale_path) == {"fen": ["Eels", "Herons"]}


def test_rejected_tables_change_nothing(run_cli, vale_path, tmp_path):
    (tmp_path / "fen.txt").write_text("1-3 Eels\n3-4 Herons")
    assert "fen.txt: Line 2: the row overlaps" in run_cli("import fen.txt vale.hexwend --add").stderr
    assert "--add" in run_cli("import fen.txt vale.hexwend --force").stderr
    assert read_custom_tables(vale_path) == {}
