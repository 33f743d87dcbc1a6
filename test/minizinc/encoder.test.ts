import { expect } from 'chai';
import { Pool } from '../../src/minizinc/run/pool';
import { Solver, type Verdict } from '../../src/minizinc/solver';
import type { Part, StateProblem } from '../../src/minizinc/state-problem';
import { expressionsOf, searchesOf, type Case, type Model, type Step } from '../../src/model/case';
import { demandsOf } from '../../src/model/demands';
import type { Value } from '../../src/model/domain';
import { stateFault } from '../../src/model/evaluate/integrity';
import { caseFault } from '../../src/model/evaluate/steps';
import { and, byCodePoint, compare, inputsOf, integer, isNull } from '../../src/model/expression';
import type { ColumnRef, Expr, InputRef } from '../../src/model/expression';
import { selectFrom } from '../../src/model/query';
import { tableOf, type Table } from '../../src/model/schema';
import { emptyState, readState, readValues, rowsOf } from '../../src/model/state';
import type { Inputs, Row, State } from '../../src/model/state';
import { createValues } from '../../src/values/values';
import { FAMILIES } from '../property/families';
import { MOST_HITS, NOW } from '../property/plant';
import { assertOnPlanted, TIMEOUT } from '../property/runs';

/** A case, with rows and inputs on which it may or may not hold. */
interface Example {
  readonly case: Case;
  readonly state: State;
  readonly inputs: Inputs;
}

interface Question {
  readonly problem: StateProblem;
  readonly part: Part;
}

/** The encoder takes only inputs that a step reads. */
function withUsedInputs(each: Case, { dialect }: Model): Case {
  const expressions = each.steps.flatMap((step) => demandsOf(step, dialect)).flatMap(expressionsOf);
  const used = inputsOf(and(expressions));
  return { ...each, inputs: each.inputs.filter(({ name }) => used.has(name)) };
}

function is(field: ColumnRef | InputRef, value: Value | undefined): Expr {
  if (value === null || value === undefined) return isNull(field);
  return byCodePoint(compare(field, '=', { kind: 'constant', value, type: field.type }));
}

function hasRow({ name, columns }: Table, row: Row): Step {
  const cells = [...columns.values()].map(({ name: column, domain }) =>
    is({ kind: 'column', alias: name, column, type: domain }, row.get(column)),
  );
  const query = selectFrom(name, and(cells));
  return { kind: 'search', text: 'a given row', query, count: { op: '>=', value: integer(1) } };
}

/** Asks for any rows and inputs, with no more rows than the example has. */
function free({ schema, dialect }: Model, example: Example): Question {
  const tables = [...schema.values()].filter(({ kept }) => !kept);
  const open = new Map(tables.map(({ name }) => [name, { slots: rowsOf(example.state, name).length }]));
  const steps = example.case.steps.flatMap((step) => demandsOf(step, dialect));
  return {
    problem: { base: emptyState(schema), open, domains: 'full' },
    part: { inputs: example.case.inputs, steps },
  };
}

/** Asks for exactly the example's rows and inputs, which stay variables to the encoder. */
function pinned(model: Model, example: Example): Question {
  const { problem, part } = free(model, example);
  const rows = [...problem.open.keys()].flatMap((name) =>
    rowsOf(example.state, name).map((row) => hasRow(tableOf(model.schema, name), row)),
  );
  const inputs = part.inputs.map(({ name, domain }) =>
    is({ kind: 'input', name, type: domain }, example.inputs.get(name)),
  );
  const guard: Step = { kind: 'guard', text: 'the given inputs', condition: and(inputs) };
  return { problem, part: { ...part, steps: [...part.steps, ...rows, guard] } };
}

/** As a proof asks: whatever the encoder is unsure of may turn out either way. */
function relaxed(model: Model, example: Example): Question {
  const { problem, part } = free(model, example);
  const supported = new Map([...problem.open].map(([name, { slots }]) => [name, slots]));
  const enough = new Map(searchesOf(part.steps).map((search) => [search, MOST_HITS + 1]));
  return { problem: { ...problem, relaxation: { supported, enough, matchedOnly: new Set() } }, part };
}

describe('the encoder against the evaluator', function () {
  this.timeout(TIMEOUT);
  const values = createValues({});
  let pool: Pool;
  before(async () => (pool = await Pool.open({ jobs: 1 })));
  after(() => pool.close());

  function ask({ schema, dialect }: Model, questions: readonly Question[]): Promise<Verdict[]> {
    const solver = new Solver(
      {
        schema,
        setting: { now: NOW, dialect },
        solvedColumns: (table) => new Set(tableOf(schema, table).columns.keys()),
        suggest: (owner, field, index) => values.suggest(owner, field, index),
      },
      pool,
    );
    const tasks = questions.map(({ problem, part }) => ({
      problems: [problem],
      constraints: [{ label: 'a case', required: true, choices: [{ problem, parts: [part] }] }],
    }));
    return solver.solve(tasks, { label: 'test', effort: 20_000 });
  }

  /** Why the evaluator refuses the solver's answer, if it does. */
  function faultIn(verdict: Verdict | undefined, { problem, part }: Question, each: Case, model: Model) {
    if (verdict?.kind !== 'solved') return verdict?.kind === 'crashed' ? verdict.message : undefined;
    const { state, inputs } = verdict.problems.get(problem)!;
    const setting = { now: NOW, dialect: model.dialect };
    return stateFault(model.schema, state, setting) ?? caseFault(each, state, inputs.get(part)!, setting);
  }

  for (const [title, family] of Object.entries(FAMILIES)) {
    it(`admits what the evaluator accepts, and nothing else: ${title}`, async () => {
      await assertOnPlanted({ ...family, cases: 3, states: 2 }, 1, async (model, planted) => {
        const states = planted.states.map((rows) => readState(rows, model.schema, NOW));
        for (const [at, { solution }] of planted.cases.entries()) {
          const each = withUsedInputs(model.cases[at]!, model);
          const inputs = readValues(solution.inputs, each.inputs, NOW);
          const examples = states.map((state) => ({ case: each, state, inputs }));
          const own = examples[solution.state]!;
          const questions = [
            relaxed(model, own),
            free(model, own),
            ...examples.map((one) => pinned(model, one)),
          ];
          const [proof, ...answers] = await ask(model, questions);

          expect(proof, `${each.name}, as a proof`).not.to.include({ kind: 'impossible', complete: true });
          for (const [position, answer] of answers.entries())
            expect(faultIn(answer, questions[position + 1]!, each, model), each.name).to.equal(undefined);
          const holds = (state: State) =>
            caseFault(each, state, inputs, { now: NOW, dialect: model.dialect }) === undefined;
          expect(
            answers.slice(1).map(({ kind }) => kind),
            `${each.name}, on each state`,
          ).to.deep.equal(states.map((state) => (holds(state) ? 'solved' : 'impossible')));
        }
      });
    });
  }
});
