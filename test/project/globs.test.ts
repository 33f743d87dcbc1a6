import { expect } from 'chai';
import { glob, withSlashes } from '../../src/project/globs';
import { useProjects } from '../support/project';

describe('a glob', () => {
  const create = useProjects();

  const ON_WINDOWS = [
    [String.raw`seeds\**\*.scenario.ts`, ['seeds/a/one.scenario.ts', 'seeds/two.scenario.ts']],
    [String.raw`.\seeds/a\*.ts`, ['seeds/a/one.scenario.ts']],
    [String.raw`seeds\{a,b}\*.ts`, ['seeds/a/one.scenario.ts']],
    [String.raw`seeds\[st]*.ts`, ['seeds/two.scenario.ts']],
    [String.raw`app/\(admin\)/*.ts`, ['app/(admin)/three.ts']],
  ] as const;
  for (const [pattern, files] of ON_WINDOWS) {
    it(`finds its files when written for Windows as ${pattern}`, () => {
      const project = create({
        'seeds/a/one.scenario.ts': '',
        'seeds/two.scenario.ts': '',
        'app/(admin)/three.ts': '',
      });
      expect(glob([withSlashes(pattern, '\\')], project.root)).to.have.members(
        files.map((file) => project.path(file)),
      );
    });
  }

  it('keeps its escapes on other systems', () => {
    expect(withSlashes(String.raw`seeds/\*.ts`, '/')).to.equal(String.raw`seeds/\*.ts`);
  });
});
