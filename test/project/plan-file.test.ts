import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { InputError } from '../../src/model/problem';
import { DamagedPlan, readPlanFile, writePlanFile, type StoredPlan } from '../../src/project/plan-file';
import { useProjects } from '../support/project';

/** Written by the first release. Never change it: every later release must read it. */
const FROZEN = join(__dirname, 'plans/version-1.json');

function frozen(): StoredPlan {
  const stored = readPlanFile(FROZEN);
  if (!stored) throw new Error('The frozen plan is missing');
  return stored;
}

describe('a plan file', () => {
  const create = useProjects();

  function textOf(stored: StoredPlan) {
    const project = create();
    writePlanFile(project.path('new/plan.json'), stored);
    expect(readdirSync(project.path('new'))).to.deep.equal(['plan.json']);
    return project.read('new/plan.json');
  }

  const read = (text: string) => readPlanFile(create({ 'plan.json': text }).path('plan.json'));

  it('is undefined when there is none', () => {
    expect(readPlanFile(create().path('plan.json'))).to.equal(undefined);
  });

  it('is read in version 1', () => {
    const { plan, settings } = frozen();
    expect(settings).to.deep.equal({ strategy: 'shared', seed: 0, locale: 'en', boundary: false });
    expect(plan.groups[0]).to.deep.equal({
      id: 1,
      cases: [
        { name: 'known', inputs: { id: 2 } },
        { name: 'long', inputs: {} },
      ],
      rows: {
        book: [
          { id: 1, pages: 600, due: 'now-3d' },
          { id: 2, pages: 700, due: null },
        ],
      },
    });
    expect(plan.unsolved).to.deep.equal([{ name: 'negative', reason: 'infeasible', detail: 'No row fits.' }]);
  });

  it('reads back as it was written, with one row or case a line', () => {
    const text = textOf(frozen());
    expect(read(text)).to.deep.equal(frozen());
    const lines = text.split('\n').map((line) => line.trim());
    expect(lines).to.include('{"id":1,"pages":600,"due":"now-3d"},');
    expect(lines.filter((line) => line.startsWith('{"name":'))).to.have.length(4);
  });

  it('does not depend on the order of groups or cases', () => {
    const stored = frozen();
    const groups = stored.plan.groups.map((group) => ({ ...group, cases: group.cases.toReversed() }));
    expect(textOf({ ...stored, plan: { ...stored.plan, groups: groups.toReversed() } })).to.equal(
      textOf(stored),
    );
  });

  it('is the same with a byte order mark, CRLF or other spacing', () => {
    const text = textOf(frozen());
    expect(read(`\uFEFF${text.replaceAll('\n', '\r\n')}`)).to.deep.equal(frozen());
    expect(read(JSON.stringify(JSON.parse(text)))).to.deep.equal(frozen());
  });

  const damages: [string, (text: string) => string, string][] = [
    ['is cut off', (text) => text.slice(0, 400), 'The plan is damaged'],
    ['ends in NUL bytes', (text) => text.slice(0, 20).padEnd(text.length, '\0'), 'The plan is damaged'],
    ['is only NUL bytes', (text) => '\0'.repeat(text.length), 'The plan is damaged'],
    ['is UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').toString(), 'The plan is damaged'],
    ['is empty', () => '', 'The plan is damaged'],
    ['lacks a part', (text) => text.replace('"groups"', '"grouped"'), '(groups): The plan is damaged'],
    ['has a row that is none', (text) => text.replace(/\{"id":2,.*\}/, '2'), '(groups.0.rows.book)'],
    [
      'conflicts, with neither side whole',
      (text) => `<<<<<<< a\n${text.slice(0, 200)}\n=======\n>>>>>>> b\n`,
      'plan.json:1: The plan has merge conflicts',
    ],
  ];
  for (const [damage, apply, message] of damages) {
    it(`is refused when it ${damage}`, () => {
      expect(() => read(apply(textOf(frozen())))).to.throw(DamagedPlan, message);
    });
  }

  const merges: [string, (text: string) => string][] = [
    ['conflicts as a whole', (text) => `<<<<<<< HEAD\n${text}=======\n${text}>>>>>>> b\n`],
    [
      'has a conflict with its ancestor',
      (text) => text.replace(/^ {2}"cutShort".*\n/m, '<<<<<<< HEAD\n$&||||||| a\n1\n=======\n2\n>>>>>>> b\n'),
    ],
    [
      'has only their side whole',
      (text) => text.replace(/^ {2}"names".*\n/m, '<<<<<<< HEAD\n=======\n$&>>>>>>> b\n'),
    ],
  ];
  for (const [merge, apply] of merges) {
    it(`is read from one side, to be solved again, when it ${merge}`, () => {
      for (const text of [apply(textOf(frozen())), apply(textOf(frozen())).replaceAll('\n', '\r\n')])
        expect(read(text)).to.deep.equal({ ...frozen(), inline: [], damage: 'it has merge conflicts' });
    });
  }

  it('keeps the first of a case that a merge has listed twice', () => {
    const stored = read(textOf(frozen()).replace('"noneLong"', '"long"'));
    expect(stored?.damage).to.equal('it holds the case "long" twice');
    expect(
      stored?.plan.groups.flatMap(({ cases }) => cases).filter(({ name }) => name === 'long'),
    ).to.have.length(1);
  });

  it('counts as damaged wherever it is cut off', () => {
    const text = textOf(frozen());
    const project = create();
    for (let length = 0; length < 100; length++) {
      project.write({ 'plan.json': text.slice(0, length) });
      expect(() => readPlanFile(project.path('plan.json')), `at ${length}`).to.throw(DamagedPlan);
    }
  });

  it('is refused in a newer format, whole or not, and not as one that may be replaced', () => {
    const newer = textOf(frozen()).replace('"version": 2', '"version": 3');
    const conflicting = newer.replace('  "version": 3,', '<<<<<<< a\n"version": 1,\n=======\n$&\n>>>>>>> b');
    for (const text of [newer, newer.slice(0, 200), conflicting]) {
      expect(() => read(text))
        .to.throw(InputError, 'format version 3')
        .that.is.not.instanceOf(DamagedPlan);
    }
  });

  it("does not take a row's version for its own", () => {
    const { version, ...rest } = JSON.parse(textOf(frozen()).replace('"pages":600', '"version":7'));
    expect(read(JSON.stringify({ ...rest, version }))?.plan.groups[0]?.rows.book?.[0]?.version).to.equal(7);
  });

  it('is told apart from other files, even those that mention plans', () => {
    const others = [
      '{ "name": "app", "version": 3 }',
      '{ "name": "ap',
      '{ "format": "other" }',
      '{ "example": { "format": "typeorm-scenarios plan" } }',
      'A plan opens with { "format": "typeorm-scenarios plan" }.',
      'null',
    ];
    for (const text of others) expect(() => read(text), text).to.throw(InputError, 'This file is not a plan');
  });
});
