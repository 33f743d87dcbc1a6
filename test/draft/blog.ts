import { TSCONFIG } from '../support/library-app';

const ENTITIES = `
import { Column, Entity, JoinColumn, JoinTable, ManyToMany, ManyToOne, OneToMany, PrimaryGeneratedColumn, UpdateDateColumn, type Relation } from 'typeorm';

@Entity()
export class Writer {
  @PrimaryGeneratedColumn() id!: number;
  @Column('int', { name: 'karma_points' }) karma!: number;
  @Column('boolean', { default: true }) active!: boolean;
  @Column('simple-json') settings!: { theme: string; muted: boolean };
  @OneToMany(() => Post, (post) => post.writer) posts!: Promise<Post[]>;
}

@Entity()
export class Tag {
  @PrimaryGeneratedColumn() id!: number;
  @Column({ unique: true, length: 20 }) name!: string;
}

@Entity()
export class Post {
  @PrimaryGeneratedColumn() id!: number;
  @Column('int', { default: 0 }) views!: number;
  @Column('varchar', { nullable: true }) receipt!: string | null;
  @Column() postedAt!: Date;
  @UpdateDateColumn() editedAt!: Date;
  @Column('int', { name: 'writer_id' }) writerId!: number;
  @ManyToOne(() => Writer, (writer) => writer.posts) @JoinColumn({ name: 'writer_id' }) writer!: Promise<Writer>;
  @ManyToOne(() => Writer) editor!: Promise<Writer | null>;
  @ManyToMany(() => Tag) @JoinTable() tags!: Relation<Tag>[];
}
`;

const SERVICE = `
import { IsIn, Matches, Max } from 'class-validator';
import { DataSource, MoreThan } from 'typeorm';
import { daysAgo } from 'dates';
import { Post, Tag, Writer } from './entities.js';

export const THEMES = ['dark', 'light'];
const CODE = /^[a-z]{4}$/;
let most = 9;

export class Look {
  @IsIn(THEMES) theme!: string;
  @Matches(CODE) code!: string;
  @Max(most) size!: number;
}

export class Blog {
  constructor(private readonly dataSource: DataSource) {}

  static rank(karma: number) {
    return karma >= 100 ? 'senior' : 'junior';
  }

  private sql(text: string) {
    let at = 0;
    return this.dataSource.options.type === 'postgres' ? text.replaceAll('?', () => '$' + ++at) : text;
  }

  async restyle(id: number, { theme }: Look) {
    const writer = await this.dataSource.manager.findOneBy(Writer, { id });
    if (!writer) return 'unknown';
    writer.settings = { ...writer.settings, theme };
    writer.active = true;
    await this.dataSource.manager.save(writer);
    return 'restyled';
  }

  async tag(id: number, name: string) {
    const { manager } = this.dataSource;
    const post = await manager.findOneOrFail(Post, { where: { id }, relations: { tags: true } });
    if (post.tags.length >= 2) return 'full';
    post.tags.push(await manager.findOneByOrFail(Tag, { name }));
    await manager.save(post);
    return 'tagged';
  }

  async like(id: number) {
    const post = await this.dataSource.manager.findOneByOrFail(Post, { id });
    if (post.views < 10) return 'too new';
    await this.dataSource.manager.increment(Writer, { id: post.writerId }, 'karma', 5);
    await this.dataSource.manager.update(Post, id, { receipt: 'R' + new Date().getFullYear() });
    return 'liked';
  }

  async review(id: number) {
    const post = await this.dataSource.manager.findOneByOrFail(Post, { id });
    const editor = await post.editor;
    if (!editor) return 'no editor';
    if (editor.karma < 3) return 'novice';
    return (await (await post.writer).posts).length > 1 ? 'regular' : 'debut';
  }

  async mostViewed(karma: number) {
    const [top] = await this.dataSource.query(
      this.sql(\`SELECT p.views FROM post p
        JOIN writer w ON w.id = p.writer_id
        WHERE w.karma_points = ? ORDER BY p.views DESC LIMIT 1\`),
      [karma],
    );
    if (!top) return 'none';
    return top.views > 50 ? 'popular' : 'quiet';
  }

  async view(id: number) {
    await this.dataSource.query(this.sql('UPDATE post SET views = views + 1 WHERE id = ?'), [id]);
  }

  async isBusy(writerId: number) {
    const recent = await this.dataSource.manager.countBy(Post, { writerId, postedAt: MoreThan(daysAgo(7)) });
    return recent >= 2 ? 'busy' : 'idle';
  }

  async patch(id: number, changes: { karma?: number }) {
    const writer = await this.dataSource.manager.preload(Writer, { id, ...changes });
    return writer ? this.dataSource.manager.save(writer).then(() => 'patched') : 'unknown';
  }

  async hasTheme(id: number, theme: string) {
    const writers = await this.dataSource.manager.findBy(Writer, { id });
    const themes = new Map(writers.map((writer) => [writer.id, writer.settings.theme]));
    return themes.get(id) === theme ? 'same' : 'other';
  }

  async crash(id: number) {
    const writer = await this.dataSource.manager.findOneByOrFail(Writer, { id });
    return (writer.karma as unknown as string).trim();
  }

  async postpone(id: number) {
    const { postedAt } = await this.dataSource.manager.findOneByOrFail(Post, { id });
    postedAt.setMonth(postedAt.getMonth() + 1);
    await this.dataSource.manager.update(Post, id, { postedAt });
  }
}

export function greeting() {
  return new Date().getHours() < 24 ? import.meta.url.slice(0, 4) : 'never';
}
`;

const DATA_SOURCE = `
import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { DataSource } from 'typeorm';
import { Post, Tag, Writer } from './src/entities.js';

const __dirname = dirname(fileURLToPath(import.meta.url));
const url = process.env.DATABASE_URL;
const common = { entities: [Post, Tag, Writer], migrations: [__dirname + '/none/*.ts'], synchronize: true };
export default new DataSource(
  url ? { ...common, type: url.startsWith('mysql') ? 'mysql' : 'postgres', url } : { ...common, type: 'sqljs' },
);
`;

/** An application of ES modules, with lazy relations, plain SQL, JSON and a join table. */
export const BLOG = {
  'package.json': { type: 'module' },
  'tsconfig.json': { compilerOptions: { ...TSCONFIG.compilerOptions, types: ['node'] } },
  'ormconfig.ts': DATA_SOURCE,
  'src/entities.ts': ENTITIES,
  'src/blog.ts': SERVICE,
  'node_modules/dates/index.js': 'exports.daysAgo = (days) => new Date(Date.now() - days * 86_400_000);',
  'node_modules/dates/index.d.ts': 'export function daysAgo(days: number): Date;',
};
