"""The `hone` domain: the opcode and rule reference, made from what the hone program exports.

    {hone:opcodes}   a directive that describes every opcode
    {hone:rules}     a directive that lists every built-in rule
    {hone:op}`fadd`  a role that links to an opcode

Text from the tables only ever becomes text nodes, so it cannot be taken for markup.
"""
from __future__ import annotations

import functools
import itertools
import json
import re
import subprocess
from pathlib import PurePosixPath
from typing import Any, Iterable, Iterator

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.builders import Builder
from sphinx.domains import Domain, ObjType
from sphinx.environment import BuildEnvironment
from sphinx.roles import XRefRole
from sphinx.util.docutils import SphinxDirective
from sphinx.util.nodes import make_refnode

Record = dict[str, Any]

PROPERTIES = {"per_component": "per-component", "moves_bits": "only moves bits", "uses_libm": "uses libm"}
DOMAIN_EDGES = {"unspecified": "Unspecified", "poison": "Poison", "undefined": "Undefined behaviour"}
MARKUP = re.compile(r"`([^`]+)`|\[(\w+)\]")
CALL = re.compile(r"(\w+)(?=(?:@[\d|]+)?\()")


@functools.cache
def exported(program: str, command: str) -> list[Record]:
    records: list[Record] = json.loads(subprocess.check_output([program, command, "--json"]))
    return records


def anchor(name: str) -> str:
    return f"op-{name}"


def section(title: str, identifier: str) -> nodes.section:
    return nodes.section("", nodes.title("", title), ids=[identifier])


def field(name: str, *body: nodes.Node) -> nodes.field:
    return nodes.field("", nodes.field_name("", name), nodes.field_body("", *body))


def code(*parts: nodes.Node) -> nodes.literal_block:
    # Sphinx highlights a block, and so drops its links, only if its source is the same as its text.
    return nodes.literal_block("not highlighted", "", *parts, classes=["hone-code"])


def collapsed(summary: str, body: nodes.Node) -> list[nodes.Node]:
    def html(text: str) -> nodes.raw:
        return nodes.raw("", text, format="html")

    return [html(f"<details><summary>{summary}</summary>"), body, html("</details>")]


class TableDirective(SphinxDirective):
    """What the two directives share."""

    def records(self, command: str) -> list[Record]:
        self.env.note_dependency(self.config.hone_program)
        return exported(self.config.hone_program, command)

    @functools.cached_property
    def opcode_names(self) -> set[str]:
        return {op["name"] for op in self.records("ops")}

    def link(self, name: str, content: nodes.Node) -> nodes.Node:
        reference = addnodes.pending_xref("", content, refdomain="hone", reftype="op", reftarget=name,
                                          refwarn=True)
        self.set_source_info(reference)
        return reference

    def linked_code(self, text: str) -> Iterator[nodes.Node]:
        """`text`, with each call of an opcode as a link."""
        plain = ""
        for index, part in enumerate(CALL.split(text)):
            if index % 2 and part in self.opcode_names:
                yield nodes.Text(plain)
                yield self.link(part, nodes.Text(part))
                plain = ""
            else:
                plain += part
        yield nodes.Text(plain)


class OpcodesDirective(TableDirective):
    def run(self) -> list[nodes.section]:
        self.rules_by_opcode: dict[str, list[Record]] = {}
        for rule in self.records("rules"):
            for name in rule["opcodes"]:
                self.rules_by_opcode.setdefault(name, []).append(rule)
        sections = []
        for file, group in itertools.groupby(self.records("ops"), lambda op: str(op["file"])):
            ops, topic = list(group), PurePosixPath(file).stem
            sections.append(section(topic.capitalize(), f"ops-{topic}"))
            sections[-1].extend([self.contents(ops), *map(self.entry, ops)])
        return sections

    def contents(self, ops: list[Record]) -> nodes.paragraph:
        paragraph = nodes.paragraph()
        for op in ops:
            paragraph += [self.link(op["name"], nodes.literal("", op["name"])), nodes.Text(" ")]
        return paragraph

    def prose(self, text: str) -> nodes.paragraph:
        paragraph = nodes.paragraph()
        end = 0
        for match in MARKUP.finditer(text):
            literal = nodes.literal("", match[1] or match[2])
            paragraph += [nodes.Text(text[end:match.start()]), literal
                          if match[1] else self.link(match[2], literal)]
            end = match.end()
        paragraph += nodes.Text(text[end:])
        return paragraph

    def entry(self, op: Record) -> addnodes.desc:
        name = op["name"]
        for known_as in [name, *op["aliases"]]:
            self.env.domaindata["hone"]["opcodes"][known_as] = (self.env.docname, name)
        signature = addnodes.desc_signature("", "", ids=[anchor(name)])
        signature += [addnodes.desc_name("", name), nodes.Text(op["signature"].removeprefix(name))]
        content = addnodes.desc_content("", self.prose(op["description"]),
                                        nodes.field_list("", *self.fields(op)))
        return addnodes.desc("", signature, content, domain="hone", objtype="opcode",
                             classes=["hone", "opcode"])

    def fields(self, op: Record) -> Iterator[nodes.field]:
        properties = [PROPERTIES.get(name, name) for name in op["properties"]]
        yield field("Properties", self.prose(", ".join(properties) or "none"))
        if op["widths"]:
            yield field("Widths", self.prose(", ".join(map(str, op["widths"]))))
        if op["aliases"]:
            yield field("Also named", self.prose(", ".join(f"`{name}`" for name in op["aliases"])))
        helpers = [helper["text"] for helper in op["helpers"].values()]
        yield field("Meaning",
                    code(*self.linked_code(op["meaning"] + "".join(f"\n{text}" for text in helpers))))
        edges = [f"{DOMAIN_EDGES[kind]} unless `{test}`." for kind, test in op["domain"].items()]
        yield field("Domain", *map(self.prose, edges or ["Every input."]))
        yield field("SPIR-V", self.prose(self.forms(op)))
        yield field("Builder", code(nodes.Text(op["builder"])))
        examples = [f"{op['name']} {case['sources']}  =  {case['result']}" for case in op["examples"]]
        yield field("Examples", code(nodes.Text("\n".join(examples))))
        rules = self.rules_by_opcode.get(op["name"])
        if rules:
            yield field("Rules", *collapsed(f"{len(rules)} that mention it", self.rule_lines(rules)))

    @staticmethod
    def forms(op: Record) -> str:
        def text(form: Record) -> str:
            widths = f" at {', '.join(map(str, form['widths']))}" if form["widths"] != op["widths"] else ""
            notes = [note for note in ("swapped", "total") if form[note]]
            return f"`{form['name']}`{widths}" + "".join(f" ({note})" for note in notes)

        return "; ".join(map(text, op["spirv"])) or "No instruction of its own."

    @staticmethod
    def rule_lines(rules: list[Record]) -> nodes.literal_block:
        lines = [f"{rule['text']}  // {rule['file']}:{rule['line']}" for rule in rules]
        return code(nodes.Text("\n".join(lines)))


class RulesDirective(TableDirective):
    def run(self) -> list[nodes.section]:
        sections = []
        for file, rules in itertools.groupby(self.records("rules"), lambda rule: str(rule["file"])):
            sections.append(section(file.removeprefix("rules/"), nodes.make_id(file)))
            sections[-1].append(code(*self.lines(rules)))
        return sections

    def lines(self, rules: Iterable[Record]) -> Iterator[nodes.Node]:
        for rule in rules:
            yield nodes.inline("", f"{rule['line']:3}  ", classes=["place"])
            yield from self.linked_code(rule["text"] + "\n")


class HoneDomain(Domain):
    name = "hone"
    label = "hone"
    object_types = {"opcode": ObjType("opcode", "op")}
    directives = {"opcodes": OpcodesDirective, "rules": RulesDirective}
    roles = {"op": XRefRole(warn_dangling=True)}
    initial_data: Record = {"opcodes": {}}  # each name of an opcode -> its page and its own name

    def clear_doc(self, docname: str) -> None:
        self.data["opcodes"] = {name: place for name, place in self.data["opcodes"].items()
                                if place[0] != docname}

    def resolve_xref(self, env: BuildEnvironment, fromdocname: str, builder: Builder, typ: str, target: str,
                     node: addnodes.pending_xref, contnode: nodes.Element) -> nodes.Element | None:
        if target not in self.data["opcodes"]:
            return None
        page, name = self.data["opcodes"][target]
        link: nodes.Element = make_refnode(builder, fromdocname, page, anchor(name), contnode)
        return link

    def resolve_any_xref(self, *arguments: Any) -> list[tuple[str, nodes.Element]]:
        return []  # a Markdown link is to a page, never to an opcode

    def get_objects(self) -> Iterator[tuple[str, str, str, str, str, int]]:
        for known_as, (page, name) in self.data["opcodes"].items():
            yield known_as, known_as, "opcode", page, anchor(name), 1


def setup(app: Sphinx) -> None:
    app.add_config_value("hone_program", "hone", "env")
    app.add_domain(HoneDomain)
