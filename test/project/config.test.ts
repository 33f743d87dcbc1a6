import { expect } from 'chai';
import { checkConfig } from '../../src/project/config-schema';
import { succeeded, useProjects, CHECKOUT, type UserProject } from '../support/project';

async function load(project: UserProject, ...file: string[]) {
  project.write({
    'load.cjs': `try {
      console.log(JSON.stringify(require(process.argv[2]).loadConfig(process.argv[3])));
    } catch (error) {
      console.log(JSON.stringify({ error: error.message }));
    }`,
  });
  const { stdout } = succeeded(
    await project.script('load.cjs', `${CHECKOUT}/dist/src/project/config`, ...file),
  );
  return JSON.parse(stdout) as Record<string, unknown>;
}

describe('the config', () => {
  const create = useProjects();

  it('has defaults', async () => {
    const project = create();
    expect(await load(project)).to.deep.equal({
      root: project.root,
      dataSource: project.path('ormconfig.ts'),
      scenarios: ['seeds/**/*.scenario.ts'],
      plan: project.path('seeds/plan.json'),
    });
  });

  const forms = [
    ['commonjs', 'cjs', 'module.exports = { seed: 7 };'],
    ['commonjs', 'json', '\uFEFF{ "seed": 7 }\r\n'],
    ['commonjs', 'JSON', '{ "seed": 7 }'],
    ['module', 'Json', '{ "seed": 7 }'],
    ['commonjs', 'CJS', 'module.exports = { seed: 7 };'],
    ['commonjs', 'ts', 'const seed: number = 7; export default { seed };'],
    ['module', 'js', 'export default { seed: 7 };'],
    ['module', 'ts', 'const seed: number = 7; export default { seed };'],
  ] as const;
  for (const [type, extension, text] of forms) {
    it(`is read from .${extension} in a ${type} package`, async () => {
      const project = create({ 'package.json': { type }, [`typeorm-scenarios.config.${extension}`]: text });
      expect(await load(project)).to.include({ seed: 7 });
    });
  }

  it('says when its extension is why it cannot be read', async () => {
    const project = create({
      'a.TS': 'export default { seed: 7 as number };',
      'a.yaml': 'seed: 7\nkeep: [a b]',
    });
    expect((await load(project, 'a.TS')).error).to.contain('only in lower case. Rename it to a.ts.');
    expect((await load(project, 'a.yaml')).error).to.contain('Only JavaScript, TypeScript and JSON are read');
  });

  it('is refused if there are two', async () => {
    const project = create({ 'typeorm-scenarios.config.json': {}, 'typeorm-scenarios.config.cjs': '' });
    expect((await load(project)).error).to.contain('two config files');
  });

  it('names the line that throws', async () => {
    const project = create({ 'typeorm-scenarios.config.cjs': '\nmodule.exports = { seed: missing };' });
    expect((await load(project)).error).to.match(
      /^typeorm-scenarios\.config\.cjs:2: .*missing is not defined/,
    );
  });

  it('reports every mistake at once', () => {
    const check = () => checkConfig({ datasource: 'a.ts', seed: '1', keep: 'country' }, 'config.js');
    expect(check).to.throw('config.js (seed): Invalid input: expected number');
    expect(check).to.throw('config.js (keep): Invalid input: expected array');
    expect(check).to.throw('There is no option "datasource".\n  Did you mean "dataSource"?');
  });
});
