import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { BOOK_CASES, bookModel, books } from '../support/book-model';
import { dataSourceFile, ENTITIES, TSCONFIG } from '../support/library-app';
import { CHECKOUT, exited, succeeded, useProjects } from '../support/project';

const PLAN = 'seeds/plan.json';
const LARGE = bookModel([...BOOK_CASES, books('many', 'pages > 5', '= 200')]);

describe('a file that cannot be written', () => {
  const create = useProjects();
  let plan: string;

  before(async function () {
    if (process.platform === 'win32') this.skip();
    const project = create({ 'model.json': LARGE });
    succeeded(await project.cli('solve', 'model.json'));
    plan = project.read(PLAN);
  });

  it('is named with the cause and the fix, and the old plan stays whole', async () => {
    const project = create({ 'model.json': LARGE, [PLAN]: plan });
    const { stderr } = exited(2, await project.cliWithFileLimit(1, 'solve', 'model.json', '--seed', '1'));
    expect(stderr).to.contain(`${PLAN}: Cannot write the plan: file too large (EFBIG).\n  Raise the limit`);
    expect(project.read(PLAN)).to.equal(plan);
    expect(readdirSync(project.path('seeds'))).to.deep.equal(['plan.json']);
  });

  for (const [command, ...flags] of [['report'], ['export', '--json', '--case', 'many']] as const) {
    it(`leaves no part of the ${command}`, async () => {
      const project = create({ 'model.json': LARGE, [PLAN]: plan });
      const { stderr } = exited(
        2,
        await project.cliWithFileLimit(1, command, 'model.json', ...flags, '-o', 'out/a'),
      );
      expect(stderr).to.contain(`out/a: Cannot write the ${command}: file too large`);
      expect(readdirSync(project.path('out'))).to.deep.equal([]);
    });
  }

  it('is explained when a file stands for its folder', async () => {
    const project = create({ 'model.json': LARGE, [PLAN]: plan });
    const { stderr } = exited(2, await project.cli('report', 'model.json', '-o', 'model.json/page.html'));
    expect(stderr).to.match(/model.json.page.html: Cannot write the report: .*\n {2}A file stands where/);
  });

  it('is not left empty by init, which would keep it the next time', async () => {
    const files = { 'package.json': {}, 'tsconfig.json': TSCONFIG, 'ormconfig.ts': dataSourceFile() };
    const project = create({ ...files, ...ENTITIES }).link();
    const { stderr } = exited(2, await project.cliWithFileLimit(0, 'init'));
    expect(stderr).to.contain('typeorm-scenarios.config.cjs: Cannot write this file: file too large');
    expect(project.has('typeorm-scenarios.config.cjs')).to.equal(false);
  });
});

describe('saving a plan', () => {
  const create = useProjects();
  const SAVE_AND_UNDO = `const { openProject } = require(${JSON.stringify(join(CHECKOUT, 'dist/src/project/project'))});
    const { loadOrSolvePlan } = require(${JSON.stringify(join(CHECKOUT, 'dist/src/project/ensure-plan'))});
    openProject({ files: ['model.json'] }).then((project) => loadOrSolvePlan(project, { seed: 7 })).then(({ save }) => {
      const undo = save();
      console.log(require('./${PLAN}').settings.seed);
      undo();
    });`;

  it('is undone to no plan, or to the bytes of the old one', async () => {
    const project = create({ 'model.json': bookModel(), 'undo.cjs': SAVE_AND_UNDO });
    expect(succeeded(await project.script('undo.cjs')).stdout).to.equal('7\n');
    expect(project.has(PLAN)).to.equal(false);

    succeeded(await project.cli('solve', 'model.json'));
    const old = project.edit(PLAN, /\n/g, '\r\n').read(PLAN);
    expect(succeeded(await project.script('undo.cjs')).stdout).to.equal('7\n');
    expect(project.read(PLAN)).to.equal(old);
  });
});
