import { readdirSync } from 'node:fs';
import { expect } from 'chai';
import { crashOf } from '../../src/plan/single-goal';
import type { Result } from '../../src/project/result';
import { BOOK_CASES, BOOK_TABLES, bookModel, books, IMPOSSIBLE } from '../support/book-model';
import { exited, succeeded, useProjects } from '../support/project';

const PLAN = 'seeds/plan.json';

describe('solve', () => {
  const create = useProjects();
  let plan: string;
  let summary: string;

  before(async () => {
    const project = create({ 'model.json': bookModel() });
    summary = succeeded(await project.cli('solve', 'model.json')).stderr;
    plan = project.read(PLAN);
  });

  const solved = (model: object = bookModel(), text = plan) => create({ 'model.json': model, [PLAN]: text });

  it('sums up the plan beside one state per case, with no colour or progress in a pipe', () => {
    expect(summary).to.contain('3 cases in 2 states (the minimum), with 2 rows.');
    expect(summary).to.contain('One state per case would take 3 states and at least 3 rows.');
    expect(summary).not.to.contain('\u001B');
  });

  it('writes the same bytes from other files in another order', async () => {
    const project = create({
      'a.json': bookModel(BOOK_CASES.slice(2)),
      'b.json': bookModel(BOOK_CASES.slice(0, 2).reverse()),
    });
    succeeded(await project.cli('solve', 'a.json', 'b.json'));
    expect(project.read(PLAN)).to.equal(plan);
  });

  it('keeps line numbers out of the plan, and shows them for a case that it cannot model', async () => {
    const model = bookModel([books('matched', "title REGEXP 'a'", '= 1'), IMPOSSIBLE]);
    const project = create({ 'model.json': model });
    const { stderr } = exited(1, await project.cli('solve', 'model.json'));
    expect(stderr).to.match(/model\.json:\d+ .*"matched" is not supported: .*REGEXP/);
    expect(project.read(PLAN)).to.contain('REGEXP').and.not.contain('model.json');
  });

  it('never loads the solver for a plan that is up to date', async () => {
    const project = solved();
    const loaded = await project.modulesLoadedBy('solve', 'model.json');
    expect(loaded).to.contain('plan-file.js');
    expect(loaded).not.to.match(/src\/(plan|minizinc)\//);
    expect(project.read(PLAN)).to.equal(plan);
  });

  it('keeps the lines of other cases when one is added', async () => {
    const project = solved(bookModel([...BOOK_CASES, books('short', 'pages < 10', '>= 1')]));
    expect(succeeded(await project.cli('solve', 'model.json')).stderr).to.contain('"short" is new');
    const items = (text: string) => text.match(/^ +\{".*\}/gm) ?? [];
    expect(items(project.read(PLAN))).to.include.members(items(plan));
  });

  it('names the cases that leave the plan', async () => {
    const { stderr } = succeeded(await solved(bookModel(BOOK_CASES.slice(1))).cli('solve', 'model.json'));
    expect(stderr).to.contain('Removed 1 case from the plan: long.');
  });

  it('tries again the cases that proved too hard', async () => {
    const project = create({ 'model.json': bookModel([IMPOSSIBLE]) });
    exited(1, await project.cli('solve', 'model.json'));
    project.edit(PLAN, '"infeasible"', '"timeout"');
    expect(exited(1, await project.cli('solve', 'model.json', '--check')).stderr)
      .to.contain('1 case proved too hard')
      .and.not.contain('is up to date');
    expect(exited(1, await project.cli('solve', 'model.json')).stderr).to.contain('1 case proved too hard');
    expect(project.read(PLAN)).to.contain('"infeasible"');
  });

  for (const command of ['solve', 'list']) {
    it(`tries again the cases that the solver crashed on (${command})`, async () => {
      const project = create({ 'model.json': bookModel([IMPOSSIBLE]) });
      exited(1, await project.cli('solve', 'model.json'));
      const stored = JSON.parse(project.read(PLAN));
      Object.assign(stored.unsolved[0], crashOf('out of memory'));
      project.write({ [PLAN]: stored });
      expect(exited(1, await project.cli(command, 'model.json')).stderr).to.contain('crashed on 1 case');
      expect(project.read(PLAN)).to.contain('"infeasible"');
    });
  }

  it('says when a time limit cut the search short', async () => {
    const project = solved(bookModel(), plan.replace('"cutShort": false', '"cutShort": true'));
    expect(succeeded(await project.cli('solve', 'model.json')).stderr).to.contain('cut the search short');
  });

  it('saves models with --emit-mzn, even if the plan is up to date', async () => {
    const project = create({ 'model.json': bookModel() });
    succeeded(await project.cli('solve', 'model.json', '--strategy', 'halving'));
    succeeded(await project.cli('solve', 'model.json', '--strategy', 'halving', '--emit-mzn', 'models'));
    expect(readdirSync(project.path('models')).join()).to.contain('.mzn');
  });

  it('leaves a damaged plan alone unless given --fresh', async () => {
    const damaged = plan.slice(0, 20);
    const project = solved(bookModel(), damaged);
    expect(exited(2, await project.cli('solve', 'model.json')).stderr).to.contain('The plan is damaged');
    expect(project.read(PLAN)).to.equal(damaged);
    succeeded(await project.cli('solve', 'model.json', '--fresh'));
    expect(project.read(PLAN)).to.equal(plan);
  });

  it('never writes over a file that is no plan', async () => {
    const project = create({ 'model.json': bookModel(), 'notes.json': '{}' });
    exited(2, await project.cli('solve', 'model.json', '--plan', 'notes.json', '--fresh'));
    expect(project.read('notes.json')).to.equal('{}');
  });

  describe('--check', () => {
    it('passes for a plan that is up to date', async () => {
      expect(succeeded(await solved().cli('solve', 'model.json', '--check')).stderr).to.contain(
        'is up to date',
      );
    });

    it('says why it fails, and writes nothing', async () => {
      const project = solved().write({ 'typeorm-scenarios.config.json': { locale: 'de' } });
      expect(exited(1, await project.cli('solve', 'model.json', '--check')).stderr).to.contain(
        'locale en, not de',
      );
      expect(project.read(PLAN)).to.equal(plan);
    });

    it('fails when there is no plan', async () => {
      const { stderr } = exited(
        1,
        await create({ 'model.json': bookModel() }).cli('solve', 'model.json', '--check'),
      );
      expect(stderr).to.contain('there is no such file');
    });
  });

  describe('--json', () => {
    it('prints a large result whole, and neither reads nor writes a plan', async () => {
      const project = solved(bookModel([books('many', 'pages > 5', '= 9000')]), 'not a plan');
      const { states } = JSON.parse(
        succeeded(await project.cli('solve', 'model.json', '--json')).stdout,
      ) as Result;
      expect(states[0]?.rows.book).to.have.length(9000);
      expect(project.read(PLAN)).to.equal('not a plan');
    });

    it('loads neither TypeORM nor TypeScript for a model with tables', async () => {
      const loaded = await solved().modulesLoadedBy('solve', 'model.json', '--json');
      expect(loaded).to.contain('src/plan/');
      expect(loaded).not.to.match(/node_modules\/(typeorm|typescript)\//);
    });

    it('exits 1 for a case with no state, and gives its place', async () => {
      const { stdout, stderr } = exited(
        1,
        await solved(bookModel([IMPOSSIBLE])).cli('solve', 'model.json', '--json'),
      );
      expect((JSON.parse(stdout) as Result).unsolved[0]).to.include({
        name: 'negative',
        reason: 'infeasible',
      });
      expect(stderr).to.match(/model\.json:\d+.*"negative" has no solution/);
    });

    it('exits 0 for a dead path of a flow, and reports it', async () => {
      const edge = (id: string, guard: string) => ({ id, from: 'start', to: id, guard });
      const edges = [edge('live', ':n > 1'), edge('dead', ':n > 9')];
      const flows = [{ name: 'f', inputs: { n: { type: 'int', min: 0, max: 5 } }, start: 'start', edges }];
      const { stderr } = succeeded(
        await solved({ tables: BOOK_TABLES, flows }).cli('solve', 'model.json', '--json'),
      );
      expect(stderr).to.match(/dead path: .*"f\/dead" can never be taken/);
    });
  });
});
