"""Graph files, matrices and workbooks, with the forms in which their libraries would go wrong."""

import gzip
import time

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support import engines, read_back, write
from tweetgraph.graph.read import documents

# Ann follows Bo with weight 2, Bo and Cy follow each other with weight 1, and Di has no edge.
MIXED = {("Ann", "Bo"): 2, ("Bo", "Cy"): 1, ("Cy", "Bo"): 1}
NODES = '<node id="Ann"/><node id="Bo"/><node id="Cy"/><node id="Di"/>'
SAME_GRAPH = {
    "no namespace, a default weight.graphml": f"""<graphml>
        <key id="w" for="edge" attr.name="weight" attr.type="double"><default>1</default></key>
        <key id="a" for="node" attr.name="age" attr.type="int"/>
        <graph edgedefault="undirected">{NODES}<node id="Ann"><data key="a">NA</data></node>
        <edge source="Ann" target="Bo" directed="true"><data key="w">2</data></edge>
        <edge source="Cy" target="Bo"/></graph></graphml>""",
    "gephi.gexf": f"""<?xml version="1.0" encoding="UTF-8"?>
        <gexf xmlns="http://www.gexf.net/1.3" version="1.3">
        <graph defaultedgetype="directed" mode="dynamic" timeformat="dateTime">
        <nodes>{NODES}</nodes><edges>
        <edge id="0" source="Ann" target="Bo" weight="2" start="2024-03-01T10:00:00"/>
        <edge id="0" source="Ann" target="Bo" weight="5"/>
        <edge source="Bo" target="Cy" type="undirected"/></edges></graph></gexf>""",
    "repeats.gml": """Creator "a tool"\ngraph\n[ directed 1
        node [ id 0 label "Ann" ] node [ id 1 label "Bo" ]
        node [ id 2 label "Cy" ] node [ id 3 label "Di" ]
        edge [ source 0 target 1 value 2 ] edge [ source 0 target 1 value 3 ]
        edge [ source 1 target 2 value 1 ] edge [ source 2 target 1 value 1 ] ]""",
    "both sections.net": '% a note \r\n*Vertices 4\r\n1 "Ann" 0.1 0.2\r\n2 Bo\r\n3 "Cy"\r\n'
    '4 "Di"\r\n*Arcs\r\n1 2 2\r\n*Edges\r\n3 2\r\n*Partition x\r\n*Vertices 4\r\n1\r\n1\r\n2\r\n2',
    "lists.net": "*vertices 4\n1 Ann\n2 Bo\n3 Cy\n4 Di\n*arcs\n1 2 2\n*edgeslist\n2 3\n",
    "matrix.paj": "*Network n\n*Vertices 4\n1 Ann\n2 Bo\n3 Cy\n4 Di\n*Matrix\n"
    "0 2 0 0\n0 0 1 0\n0 1 0 0\n0 0 0 0\n",
    "shuffled.csv": "who,Di,Cy,Bo,Ann\nAnn,,,2,\nBo,,1,,\nCy,0,0,1.0,0\nDi,,,,\n",
    "r.txt": '"Ann" "Bo" "Cy" "Di"\n"Ann" 0 2 0 0\n"Bo" 0 0 1 0\n"Cy" 0 1 0 0\n"Di" 0 0 0 NA\n',
}


@pytest.mark.parametrize("name", SAME_GRAPH)
def test_one_graph_in_every_format(tweetgraph, name):
    write(f"{name}.gz", gzip.compress(SAME_GRAPH[name].encode()))
    for path in (write(name, SAME_GRAPH[name]), f"{name}.gz"):
        assert read_back(path, weighted=True) == ({"Ann", "Bo", "Cy", "Di"}, MIXED)


@engines(graphframes=None)
def test_declared_users_and_directions_on_every_engine(tweetgraph, engine):
    write("in/g.mtx", "%%MatrixMarket matrix coordinate pattern symmetric\n4 4 1\n2 1\n")
    write("in/e.csv", "Source,Target,Type\n2,3,Directed\n3,5,Undirected\n")
    assert tweetgraph.values(f"degrees in {engine}") == {"1": 1, "2": 1, "3": 2, "4": 0, "5": 1}


def test_all_undirected_is_the_same_however_it_is_said(tweetgraph):
    write("plain.txt", "1 2\n2 3\n")
    write("gephi.csv", "Source,Target,Type\n1,2,Undirected\n2,3,Undirected\n")
    write("snap.txt", "# Undirected graph: tea.txt\n# FromNodeId\tToNodeId\n1\t2\n2\t3\n")
    write("g.net", "*Vertices 3\n*Edges\n1 2\n2 3\n")
    pq.write_table(
        pa.table({"src": [1, 2], "dst": [2, 3], "type": ["undirected"] * 2}), "g.parquet"
    )
    expected = tweetgraph.rows("degrees plain.txt --undirected")
    for name in ("gephi.csv", "snap.txt", "g.net", "g.parquet"):
        assert tweetgraph.rows(f"degrees {name}") == expected


@pytest.mark.parametrize(
    ("content", "follows"),
    [
        (
            'graph [ directed 1 node [id 7 label "A"] node [id 8 label "A"] '
            "edge [source 7 target 8]]",
            "7 8",
        ),
        ('*Vertices 2\n1 "A"\n2 "A"\n*Arcs\n1 2\n', "1 2"),
        ('*Vertices 2\n1 "6\\" 2 \\\\" 0.5\n2 "C:\\"\n*Arcs\n1 2\n', '6" 2 \\\tC:\\'),
        ('*Vertices 2\n1 "6&#34;"\n2 "&#268;&amp;"\n*Arcs\n1 2\n', '6" Č&amp;'),
        (
            '<gexf><graph><edges><edge source="1.0" target="NA" type="directed"/>'
            "</edges></graph></gexf>",
            "1.0 NA",
        ),
        ('"","Ann.Fir","X7"\n"Ann Fir",0,1\n"7",0,0\n', "Ann Fir\t7"),
        ("# target, source, weight\n1,2,5\n", "2 1"),
        ("from_country,year,to_country\nElm,2024,Oak\n", "Elm Oak"),
        ('src,dst\n"say \\"hi\\", twice","C:\\"\n', 'say "hi", twice\tC:\\'),
        ("| src | dst |\n|---|---|\n| ann | bo |\n", "ann bo"),
    ],
)
def test_who_the_users_are(tweetgraph, content, follows):
    pair = tuple(follows.split("\t" if "\t" in follows else " "))
    assert read_back(write("e.txt", content)) == (set(pair), {pair: 1})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("<graphml><graph><edge source='a'/></graph></graphml>", "no target"),
        ("<graphml><graph/><graph/></graphml>", "one graph"),
        ("<gexf><graph><nodes>", "GEXF"),
        ("graph [ node [ id 1 ] edge [ source 1 target 2 ] ]", "undefined target"),
        ("*Vertices 2\n*Arcs\n1 3\n", "vertex 3"),
        ("*Vertices 2\n1 Ann Fir\n2 Bo\n*Arcs\n1 2\n", "needs quotes"),
        ("*Vertices 2\n*Arcs\n1\n", "only one vertex"),
        ("*Vertices 99999999999\n*Arcs\n1 2\n", "limit"),
        ("%%MatrixMarket matrix coordinate pattern general\n2 2 2\n1 2\n0 1\n", "users 1 to 2"),
        ("p sp 99999999999 1\na 1 2 1\n", "limit"),
        ("p edge 9 8\ne 1 2\n", "cut short"),
        ("0 1 1 0\n0 0 1 0\n1 0 0 1\n0 1 0 0\n".replace("0 0 1 0", "0 0 x 0"), "not a number"),
        (",7,8,9\n7,0,1,?\n8,0,0,1\n9,1,0,0\n", "not a number"),
        (",7,8,9\n7,0,1,0\n8,0,0,1\n9,1,0,0\nTotal,1,1,1\n", "--format matrix"),
        ('a b\nb c\n"c d\ne" f\n', "takes in lines"),
        ('a\tb\nc\t"d\ne\t"f\n' + "g\th\n" * 9, "line 2"),
    ],
)
def test_a_fault_is_named(tweetgraph, content, cause):
    write("e.txt", content)
    stated = " --format matrix" if content.startswith("0 1") else ""
    assert cause in tweetgraph.refusal(f"degrees e.txt{stated}", status=1)


def test_a_graph_file_past_the_limit_is_refused(tweetgraph):
    with write("g.graphml", "<graphml>\n" + "<!-- -->\n" * 10_000).open("ab") as file:
        file.truncate(documents.GraphDocument.document.limit + 1)
    assert "limit of 512 MiB" in tweetgraph.refusal("degrees g.graphml")


def workbook(name, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(name)


def test_a_workbook_gives_its_edges_and_its_names(tweetgraph):
    edges = [[], ["Follows in May"], ["Target", "Source", "Weight"], [2, 1, 1.5], [3, 2, 2]]
    workbook("g.xlsx", Nodes=[["Id", "Label"], [1, "Ann"], [4, "Di"]], Edges=edges)
    assert tweetgraph.rows("dijkstra g.xlsx --names g.xlsx --from 1") == [
        ["1", "0", "Ann"],
        ["2", "1.5", ""],
        ["3", "3.5", ""],
        ["4", "", "Di"],
    ]


def test_an_id_that_a_workbook_rounded_is_refused(tweetgraph):
    workbook("g.xlsx", Edges=[["src", "dst"], [1, 2], [1234567890123456789, 2]])
    assert "line 3: an id has been turned" in tweetgraph.refusal("degrees g.xlsx")


def test_every_line_is_accounted_for(tweetgraph):
    text = "Follows in May\n# by Ann\nsrc,dst\n1,2\n# a pause\n2,3\nsrc,dst\n3,\n3,4\n"
    write("in/e.csv", text)
    write("in/e.csv.part", "7,8\n")
    assert len(tweetgraph.rows("degrees in --skip-bad-lines")) == 4
    left_out = {
        "title_lines": 1,
        "comment_lines": 2,
        "repeated_headers": 1,
        "skipped_lines": 1,
        "files_passed_over": 1,
    }
    assert left_out.items() <= tweetgraph.totals.items()
    assert "comment lines 2" in tweetgraph.ok("stats in --skip-bad-lines").out.lower()


@pytest.mark.parametrize(
    "content",
    [
        "".join(f'u{n}","hello\n' for n in range(400_001)),
        "%  a note \r\n" * 5_000 + "x\n",
        "a,b\n" + "0" * 1_000_000 + "x,\n,\n,\n",
    ],
    ids=["stray quotes", "padded comments", "zeros"],
)
def test_a_refusal_takes_linear_time(tweetgraph, content):
    """In quadratic time each of these would take most of an hour."""
    write("e.csv", content)
    began = time.monotonic()
    tweetgraph.refusal("degrees e.csv")
    assert time.monotonic() - began < 120
