import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Inconclusive, NotApplicable, note, type Need } from 'reverify';
import { messageOf, readTextFile } from 'reverify/domain';
import { fetchFiles, fileLimitMiB, parseGitSource } from './git.ts';
import { isGitUrl } from './settings.ts';

const paths = {
  guide: 'docs/user/aws/install_upi.md',
  network: 'upi/aws/cloudformation/02_cluster_infra.yaml',
  masters: 'upi/aws/cloudformation/05_cluster_master_nodes.yaml',
  workers: 'upi/aws/cloudformation/06_cluster_worker_node.yaml',
};

export interface SourceFile {
  path: string;
  text: string;
}

/** The guide to AWS on user-provisioned infrastructure, and the CloudFormation templates that go with it. */
export type UpiGuide = Record<keyof typeof paths, SourceFile>;

export interface InstallerSource {
  readUpiGuide(): Promise<UpiGuide>;
}

/** openshift/installer, from the setting `installer`. A git URL is fetched only when it is read. */
export function installerSource(): Need<InstallerSource> {
  const meet = (source: string | undefined): InstallerSource => {
    if (!source)
      throw new NotApplicable(
        'No installer source is given. Name a folder with openshift/installer, or a git URL followed by #REF, with --installer.',
      );
    if (!isGitUrl(source) && !existsSync(source))
      throw new Inconclusive(`The installer folder ${source} does not exist.`);
    const read = isGitUrl(source) ? fromGit(source) : fromFolder(source);
    return { readUpiGuide: async () => guideOf(await read(Object.values(paths))) };
  };
  return {
    meet: ({ settings }) => {
      return Promise.resolve(settings.installer).then(meet);
    },
  };
}

type Reader = (files: string[]) => Map<string, string> | Promise<Map<string, string>>;

function fromGit(source: string): Reader {
  const remote = parseGitSource(source);
  return async (files) => {
    const { commit, texts } = await fetchFiles(remote, files);
    note(`Read from ${remote.url} at ${remote.ref}, commit ${commit}.`);
    return texts;
  };
}

function fromFolder(folder: string): Reader {
  return (files) => {
    try {
      const texts = new Map(files.map((file) => [file, readTextFile(join(folder, file), 'file', fileLimitMiB)]));
      note(`Read from ${folder}.`);
      return texts;
    } catch (error) {
      throw new Inconclusive(`${messageOf(error)} Is the folder a checkout of openshift/installer?`);
    }
  };
}

function guideOf(texts: Map<string, string>): UpiGuide {
  const file = (path: string): SourceFile => ({ path, text: texts.get(path) ?? '' });
  const guide = file(paths.guide);
  // A stub that points elsewhere would have no bad advice either.
  if (!guide.text.includes('06_cluster_worker_node.yaml'))
    throw new Inconclusive(
      `${guide.path} does not link to the worker template, so it is not the guide that was fixed.`,
    );
  return { guide, network: file(paths.network), masters: file(paths.masters), workers: file(paths.workers) };
}
