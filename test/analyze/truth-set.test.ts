import { expect } from 'chai';
import fc from 'fast-check';
import { IS_TRUE, isOutcome, NOT_FALSE, NOT_TRUE, TruthSets } from '../../src/analyze/truth-set';
import type { Guard } from '../../src/model/case';
import { evaluatorOf } from '../../src/model/evaluate/expression';
import { runs } from '../property/runs';
import { modelOf } from '../read/model-file/support';

const INPUT = { type: 'int', min: -20, max: 40, nullable: true };
const VALUES = [null, ...Array.from({ length: 61 }, (_, at) => BigInt(at - 20))];
const SETTING = { now: 0n, dialect: undefined };

const constant = fc.constantFrom(-21, -7, -1, 0, 1, 2, 3.5, 12, 40, 'NULL');
const side = fc.oneof(
  fc.constantFrom(':x', 'COALESCE(:x, 5)', ':x * :x'),
  fc
    .tuple(fc.constantFrom('+', '-', '*', '/', '%'), fc.constantFrom(-3, 2, 7))
    .map(([op, n]) => `:x ${op} (${n})`),
);
const { condition } = fc.letrec<{ condition: string }>((tie) => ({
  condition: fc.oneof(
    { maxDepth: 3 },
    fc
      .tuple(side, fc.constantFrom('=', '!=', '<', '<=', '>', '>='), constant)
      .map((words) => words.join(' ')),
    side.map((each) => `${each} IS NULL`),
    tie('condition').map((each) => `NOT (${each})`),
    fc
      .tuple(tie('condition'), fc.constantFrom('AND', 'OR'), tie('condition'))
      .map(([a, op, b]) => `(${a}) ${op} (${b})`),
  ),
}));

async function read(...guards: string[]) {
  const steps = guards.map((guard) => ({ guard }));
  const [each] = (await modelOf({ tables: {}, cases: [{ name: 'c', inputs: { x: INPUT }, steps }] })).cases;
  return { field: each!.inputs[0]!, conditions: (each!.steps as Guard[]).map((step) => step.condition) };
}

describe('the set of values under a condition', () => {
  it('has just those for which the evaluator gives the outcome, also after an intersection', async () => {
    const outcomes = fc.constantFrom(IS_TRUE, NOT_TRUE, NOT_FALSE);
    const property = fc.asyncProperty(condition, condition, outcomes, async (first, second, outcome) => {
      const { field, conditions } = await read(first, second);
      const reading = { ...SETTING, mode: 'strict' } as const;
      const expected = VALUES.filter((x) =>
        conditions.every((each) =>
          isOutcome(evaluatorOf(each)({ rows: new Map(), inputs: new Map([['x', x]]), reading }), outcome),
        ),
      );
      for (const purpose of ['state', 'proof'] as const) {
        const sets = new TruthSets(SETTING, purpose);
        const [a, b] = conditions.map((each) => sets.where(field, each, outcome) ?? sets.all(field));
        const both = a!.intersect(b!);
        const found = VALUES.filter((value) => both.has(value));
        if (purpose === 'state') expect(found).to.deep.equal(expected);
        else expect(found).to.include.members(expected);
        expect(both.isEmpty && expected.length > 0).to.equal(false);
      }
    });
    await fc.assert(property, { ...runs(300), includeErrorInReport: true });
  });
});
