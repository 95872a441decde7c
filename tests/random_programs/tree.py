"""A program as a tree of text, which can be made smaller without becoming undefined.

Whatever keeps a program defined (a mask, a loop's counter, a function's last return) is plain text in its
node, and so goes only when the whole node does.
"""
import math


class Node:
    """`template` with a child in the place of each $.

    A node can be replaced by `least`, if it has one, or by a descendant of the same `sort` whose `limit`, a
    bound on its magnitude, is no greater.
    """

    def __init__(self, template, *children, sort=None, least=None, limit=math.inf):
        self.template, self.children = template, children
        self.sort, self.least, self.limit = sort, least, limit

    def __str__(self):
        first, *rest = self.template.split("$")
        return first + "".join([str(child) + text for child, text in zip(self.children, rest)])

    def branches(self):
        return [child for child in self.children if isinstance(child, Node)]

    def stand_ins(self, original):
        for child in self.branches():
            if child.sort == original.sort and child.limit <= original.limit:
                yield child
            else:
                yield from child.stand_ins(original)


def statement(template, *children):
    return Node(template + "\n", *children, sort="statement", least="")


def sequence(statements):
    return Node("$" * len(statements), *statements, sort="statement", least="")


def joined(parts, separator=", "):
    return Node(separator.join("$" * len(parts)), *parts)


def shrink(root, still_fails):
    """Cuts `root` down for as long as `still_fails()`: statements first, since they take most along."""

    def cut(node):
        before = node.template, node.children
        for smaller in [Node(node.least), *node.stand_ins(node)][:4]:
            if len(str(smaller)) < len(str(node)):
                node.template, node.children = smaller.template, smaller.children
                if still_fails():
                    return True
                node.template, node.children = before
        return False

    def visit(node, only_statements):
        is_statement = node.sort == "statement"
        progress = False
        while node.least is not None and (is_statement or not only_statements) and cut(node):
            progress = True
        # Backwards, so that uses go before their declarations are tried.
        return any([visit(child, only_statements) for child in reversed(node.branches())]) or progress

    visit(root, only_statements=True)
    while visit(root, only_statements=False):
        pass


def indented(text):
    lines, depth = [], 0
    for line in filter(None, text.split("\n")):
        lines.append("    " * (depth - line.startswith("}")) + line + "\n")
        depth += line.count("{") - line.count("}")
    return "".join(lines)
