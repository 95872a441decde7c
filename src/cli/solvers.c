// Finding the solvers for the commands that prove. See cli/solvers.h.
#include "cli/solvers.h"

#include "cli/files.h"

bool hn_find_solvers(Tools *tools, Arena *arena) {
    for (Solver solver = 0; solver < SOLVER_COUNT; solver++) {
        Text reply = {.arena = arena};
        Answer answer = hn_solver_greet(solver, &reply);
        tools->has_solver[solver] = answer == ANSWER_UNSAT;
        if (answer != ANSWER_UNSAT && answer != ANSWER_ABSENT)
            return hn_complain("a solver failed: %s: %s", hn_solver_name(solver),
                               answer >= ANSWER_ERROR ? text_string(&reply)
                                                      : "cannot answer a trivial query");
    }
    if (!tools->has_solver[SOLVER_Z3] && !tools->has_solver[SOLVER_CVC5])
        return hn_complain(
            "prove needs z3 or cvc5 on the PATH, and does best with both: apt install z3 cvc5");
    for (Solver solver = 0; solver < SOLVER_COUNT; solver++)
        if (!tools->has_solver[solver])
            hn_complain("warning: without %s fewer rules may be proved: apt install %s",
                        hn_solver_name(solver), hn_solver_name(solver));
    return true;
}
