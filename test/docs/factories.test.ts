import { expect } from 'chai';
import { filesIn } from '../support/docs';
import { TSCONFIG } from '../support/library-app';
import { REGISTER, succeeded, useProjects } from '../support/project';

const APP = {
  'package.json': {},
  'tsconfig.json': TSCONFIG,
  'ormconfig.ts': `import { DataSource } from 'typeorm';
    import { Team, User } from './src/entities';
    export default new DataSource({ type: 'sqljs', entities: [Team, User], synchronize: true });`,
  'src/entities.ts': `import { Column, Entity, ManyToOne, PrimaryGeneratedColumn } from 'typeorm';
    @Entity() export class Team {
      @PrimaryGeneratedColumn() id!: number;
      @Column() name!: string;
    }
    @Entity() export class User {
      @PrimaryGeneratedColumn() id!: number;
      @Column({ unique: true }) email!: string;
      @Column() passwordHash!: string;
      @Column('simple-json') permissions!: string[];
      @ManyToOne(() => Team, { nullable: false }) team!: Team;
    }`,
  'src/users.ts': `import { randomUUID } from 'node:crypto';
    import dataSource from '../ormconfig';
    import { User } from './entities';
    export * from './entities';
    export const hash = (password: string) => password + ':' + randomUUID();
    export async function logIn(email: string, password: string) {
      const user = await dataSource.manager.findOneByOrFail(User, { email });
      if (!user.passwordHash.startsWith(password + ':')) throw new Error('wrong');
      return user;
    }
    export async function register(email: string) {
      if (await dataSource.manager.existsBy(User, { email })) throw new Error('taken');
    }
    export const canPublish = async (id: number) =>
      (await dataSource.manager.findOneByOrFail(User, { id })).permissions.includes('publish');`,
};

describe('docs/factories.md', () => {
  const create = useProjects();

  it('has tests that pass with no scenario file, and again under CI, until one is edited or removed', async () => {
    const project = create({ ...APP, ...filesIn('docs/factories.md') }).link();
    const test = () => project.mocha('--require', REGISTER, 'test/users.test.ts');
    expect(succeeded(await test()).stdout).to.contain('3 passing');
    project.env = { CI: 'true' };
    succeeded(await test());
    project.edit('test/users.test.ts', "['publish']", "['publish', 'read']");
    expect((await test()).stdout).to.contain('"lets an editor publish" has changed');
    project.edit('test/users.test.ts', 'refuses a taken', 'rejects a taken');
    expect(succeeded(await project.cli('solve')).stderr).to.contain(
      'Removed 1 case from the plan: refuses a taken email',
    );
  });
});
