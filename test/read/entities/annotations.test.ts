import { join } from 'node:path';
import { expect } from 'chai';
import { Annotations } from '../../../src/read/entities/annotations';
import { useProjects } from '../../support/project';

describe("an input's declared type", () => {
  const create = useProjects();
  const typeOf = (compilerOptions: object, specifier: string) => {
    const { root } = create({
      'config/base.json': `// shared\n${JSON.stringify({ compilerOptions })}`,
      'tsconfig.json': { extends: './config/base' },
      'src/dto/search.ts': 'export class Search { text!: string }',
      'seeds/main.scenario.ts': `import { Search } from '${specifier}';`,
    });
    return new Annotations('Search', { file: join(root, 'seeds/main.scenario.ts') }).of('text')?.type;
  };

  it('is found through the longest pattern of `paths`', () => {
    const paths = { '@*': ['../other/*'], '@dto/*': ['../missing/*', '../src/dto/*'] };
    expect(typeOf({ paths }, '@dto/search')).to.equal(String);
  });

  it('is found through `baseUrl`, which `paths` start from', () => {
    expect(typeOf({ baseUrl: '..' }, 'src/dto/search.js')).to.equal(String);
    expect(typeOf({ baseUrl: '../src', paths: { dto: ['dto/search.ts'] } }, 'dto')).to.equal(String);
  });

  it('is unknown behind an import that leads nowhere', () => {
    expect(typeOf({}, 'src/dto/search')).to.equal(undefined);
  });
});
