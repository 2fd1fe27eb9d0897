/* Which names a program's text may need from outside. */
#include "api/program/python/interpreter.h"
#include "tests/support/check.h"

/* `wanted` has them in order, and without the builtins. */
static void check_mentions(const char *text, const char *wanted) {
    Task task;
    task_start(&task, NULL, 0);
    const Script *script = script_parse(&task, text_of(text), NULL);
    CHECK_THAT(script, "%s: %s", text, task.error.detail);
    Label found = {""};
    for (size_t i = 0; script && i < script->mention_count; i++) {
        const Mention *mention = &script->mentions[i];
        if (mention->kind == MENTION_BUILTIN)
            continue;
        label_append(&found, "%s", *found.text ? " " : "");
        if (mention->kind != MENTION_NAME)
            label_append(&found, "%s%c", mention->owner, mention->kind == MENTION_ITEM ? '[' : '(');
        label_append(&found, "%s", mention->name);
    }
    CHECK_THAT(strcmp(found.text, wanted) == 0, "%s: \"%s\", not \"%s\"", text, found.text, wanted);
    task_finish(&task);
}

TEST(a_name_is_mentioned_if_it_is_read_before_it_is_assigned) {
    check_mentions("a = x + len(x)\na * y", "x y");
    check_mentions("x = x - 1\ny += 1\nz[0] = 1\ndel w\nx", "x y z w");
    check_mentions("import numpy as n\nfrom math import pi\na: T = n.e\nb: T\npi + a + b", "b");
    check_mentions("[i + j for i in i for j in i]", "i");
    check_mentions("(a := 1) or (b := 2)\n[c := 3 for _ in ()]\na, b, c", "b c");
}

TEST(a_branch_assigns_for_certain_only_if_every_other_does) {
    check_mentions("if c: a = b = 1\nelif d: a = b = 2\nelse: a = 3\na, b", "c d b");
    check_mentions("if c: a = 1\nelif d: a = 2\na", "c d a");
    check_mentions("if c: a = 1\nelse: raise ValueError\na", "c");
    check_mentions("if c: a = 1\nelse: a\n0", "c a");
}

TEST(a_loop_assigns_for_certain_only_if_it_must_run_through) {
    check_mentions("for i in range(3): a = i\nfor j in 1, 2: b = j\na, b, i", "");
    check_mentions("for i in x: a = i\na", "x a");
    check_mentions("for i in range(3):\n  if c: break\n  a = i\na", "c a");
    check_mentions("range = lambda n: ()\nfor i in range(3): pass\ni", "i");
    check_mentions("while c: a = 1\nelse: b = a\n0", "c a");
}

TEST(a_function_reads_globals_when_it_is_first_used) {
    check_mentions("def f(p, q=d):\n  r = p\n  return r + q + a + b\na = 1\nf(0)", "d b");
    check_mentions("def f(): return a\nf()\na = 1\nf()", "a");
    check_mentions("def f(): return a\nif c: a = 1; f()\nf()", "c a");
    check_mentions("def f(): return g()\ndef g(): return a + x\na = 1\ndef h(p): return f()", "x");
    check_mentions("def f(): return c and g()\nf()\ndef g(): return x\nf()", "c g x");
    check_mentions("def unused(): return x\n0", "");
}

TEST(strings_that_may_name_variables_are_mentioned_once) {
    check_mentions("v['a-b'] + v['a-b'] + v[k]", "v[a-b v k");
    check_mentions("t.assign('a', 1), t.append(value=1, name='b')", "assign(a t append(b");
}
