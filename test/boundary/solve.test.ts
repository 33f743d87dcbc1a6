import { expect } from 'chai';
import { solveOnEdges } from '../../src/boundary/solve-on-edges';
import type { Model } from '../../src/model/case';
import { DAY, HOUR, SECOND } from '../../src/model/domain';
import { groupFault } from '../../src/model/evaluate/group';
import type { Plan } from '../../src/model/plan';
import { solve } from '../../src/solve/solve';
import { fromDocument, planDocument, toText } from '../../src/project/plan-format';
import { DEFAULT_SETTINGS } from '../../src/project/settings';
import { toStore } from '../../src/project/up-to-date';
import { summarize } from '../../src/cli/summary';
import { modelOf } from '../read/model-file/support';
import { bookModel, books, IMPOSSIBLE } from '../support/book-model';
import { SHELVES } from './support';

const guard = (name: string, condition: string) => ({
  name,
  inputs: { n: { type: 'int', min: 0, max: 99 } },
  steps: [{ guard: condition }],
});

const CASES = [
  books('long', 'pages >= 500', '>= 2'),
  books('more long', 'pages >= 500', '>= 3'),
  books('thin', 'pages BETWEEN 78 AND 90', '= 1'),
  books('lost lately', "lost > DATETIME('now', '-7 days')", '= 1'),
  guard('either end', ':n < 50 AND :n >= 10'),
  guard('out of range', ':n < 500'),
  IMPOSSIBLE,
];

const modelWith = (cases: object[]) => modelOf(bookModel(cases, SHELVES));
const groupOf = (plan: Plan, name: string) =>
  plan.groups.find(({ cases }) => cases.some((each) => each.name === name));
const column = (plan: Plan, name: string, key: string) =>
  groupOf(plan, name)?.rows.book?.map((row) => row[key]);
const givenUp = ({ boundaries }: Plan) =>
  boundaries?.givenUp.map(({ name, kind, of }) => `${name}: ${kind} ${of}`);

function expectValid(plan: Plan, model: Model, now = BigInt(Date.now())) {
  const names = [...plan.groups.flatMap(({ cases }) => cases), ...plan.unsolved].map(({ name }) => name);
  expect(names).to.have.members(model.cases.map(({ name }) => name));
  expect(new Set(plan.groups.map(({ id }) => id)).size).to.equal(plan.groups.length);
  for (const group of plan.groups) expect(groupFault(group, model, now)).to.equal(undefined);
}

describe('a plan on the boundaries', function () {
  this.timeout(600_000);
  let model: Model;
  let plan: Plan;

  before(async () => {
    model = await modelWith(CASES);
    plan = await solve(model, { boundary: true });
  });

  it('has the cases as they were written, and loses none', () => {
    expectValid(plan, model);
    expect(plan.unsolved.map(({ name, reason }) => [name, reason])).to.deep.equal([
      ['negative', 'infeasible'],
    ]);
  });

  it('pins counts, and has a hit on the edge and a row just past it', () => {
    for (const [name, count] of Object.entries({ long: 2, 'more long': 3 })) {
      const pages = column(plan, name, 'pages') as number[];
      expect(pages.filter((each) => each >= 500)).to.have.length(count);
      expect(pages).to.include.members([500, 499]);
    }
  });

  it('gives the bound of the cases as written, which could share one state', () => {
    expect([plan.groups.length, plan.lowerBound]).to.deep.equal([2, 1]);
    expect(summarize(plan, model)).to.contain('2 states (at least 1)');
  });

  it('gives up only what cannot hold, and says so', () => {
    expect(givenUp(plan)).to.deep.equal([
      'either end: edge :n < 50',
      'out of range: edge :n < 500',
      'thin: edge book.pages <= 90',
      'thin: near miss book.pages >= 78',
    ]);
    expect(column(plan, 'thin', 'pages')).to.include.members([78, 91]);
    expect(groupOf(plan, 'either end')?.cases).to.deep.include({ name: 'either end', inputs: { n: 10 } });
    expect(summarize(plan, model)).to.contain('Met 11 of 15 edges and near misses');
  });

  it('keeps that list in the plan file', () => {
    const text = toText(toStore(plan, model, { ...DEFAULT_SETTINGS, boundary: true }));
    expect(fromDocument(planDocument.parse(JSON.parse(text))).plan.boundaries).to.deep.equal(plan.boundaries);
  });

  it('keeps times by the clock within minutes of their edge, at any hour of a later year', () => {
    const minutes = (column(plan, 'lost lately', 'lost') as (string | undefined)[]).flatMap((time) => {
      const [, amount, unit] = /^now(-\d+)(m|s)$/.exec(time ?? '') ?? [];
      return amount ? [Number(amount) / (unit === 's' ? 60 : 1) + 7 * 24 * 60] : [];
    });
    expect(minutes.filter((each) => each >= 1 && each <= 2)).to.have.length(1);
    expect(minutes.filter((each) => each <= -1 && each >= -2)).not.to.have.length(0);
    const midnight = BigInt(Date.UTC(2040, 1, 29));
    for (const time of [0n, 7n * HOUR, DAY - SECOND]) expectValid(plan, model, midnight + time);
  });

  it('does not depend on the order of the cases', async () => {
    expect(await solve(await modelWith(CASES.toReversed()), { boundary: true })).to.deep.equal(plan);
  });

  it('moves the one case that was edited to its new edge, and leaves the rest', async () => {
    // The old input still meets the new guard.
    const edited = await modelWith(CASES.with(4, guard('either end', ':n < 50 AND :n >= 5')));
    const next = await solve(edited, { boundary: true, previous: plan });
    const others = ({ groups }: Plan) =>
      groups.map((group) => ({ ...group, cases: group.cases.filter(({ name }) => name !== 'either end') }));
    expect(others(next)).to.deep.equal(others(plan));
    expect(groupOf(next, 'either end')?.cases).to.deep.include({ name: 'either end', inputs: { n: 5 } });
  });

  it('gives a case its plain state if time runs out before the strong one is found', async () => {
    const small = await modelWith(CASES.slice(0, 1));
    let runs = 0;
    const late = await solveOnEdges(small, {}, (each, options) =>
      solve(each, runs++ === 0 ? options : { ...options, timeLimit: 0 }),
    );
    expectValid(late, small);
    expect([late.unsolved, late.cutShort]).to.deep.equal([[], true]);
    expect(givenUp(late)).to.include('long: near miss book.pages >= 500');
  });

  for (const strategy of ['per-case', 'halving'] as const) {
    it(`works with the strategy ${strategy}`, async () => {
      const small = await modelWith([books('few', 'pages > 9', '< 3'), guard('large', ':n > 41')]);
      const own = await solve(small, { boundary: true, strategy });
      expectValid(own, small);
      expect((column(own, 'few', 'pages') as number[]).filter((pages) => pages > 9)).to.have.length(2);
      expect(groupOf(own, 'large')?.cases).to.deep.include({ name: 'large', inputs: { n: 42 } });
    });
  }
});
