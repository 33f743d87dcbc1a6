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
    ['is empty', () => '', 'The plan is damaged'],
    ['lacks a part', (text) => text.replace('"groups"', '"grouped"'), '(groups): The plan is damaged'],
    ['has a row that is none', (text) => text.replace(/\{"id":2,.*\}/, '2'), '(groups.0.rows.book)'],
    ['holds a case twice', (text) => text.replace('"noneLong"', '"long"'), 'holds the case "long" twice'],
    [
      'has merge conflicts',
      (text) => text.replace('  "settings"', '<<<<<<< HEAD\n=======\n>>>>>>> theirs\n$&'),
      'plan.json:4: The plan has merge conflicts.',
    ],
  ];
  for (const [damage, apply, message] of damages) {
    it(`is refused when it ${damage}`, () => {
      expect(() => read(apply(textOf(frozen())))).to.throw(DamagedPlan, message);
    });
  }

  it('is refused in a newer format, and not as one that may be replaced', () => {
    expect(() => read(textOf(frozen()).replace('"version": 1', '"version": 2')))
      .to.throw(InputError, 'format version 2')
      .that.is.not.instanceOf(DamagedPlan);
  });

  it('is told apart from other files', () => {
    expect(() => read('{ "name": "app", "version": 3 }')).to.throw(InputError, 'This file is not a plan');
  });
});
