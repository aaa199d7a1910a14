import { z } from 'zod';
declare const clusterSchema: z.ZodObject<{
    server: z.ZodOptional<z.ZodString>;
    'tls-server-name': z.ZodOptional<z.ZodString>;
    'insecure-skip-tls-verify': z.ZodOptional<z.ZodBoolean>;
    'certificate-authority': z.ZodOptional<z.ZodString>;
    'certificate-authority-data': z.ZodOptional<z.ZodString>;
    'proxy-url': z.ZodOptional<z.ZodString>;
    extensions: z.ZodOptional<z.ZodArray<z.ZodObject<{
        name: z.ZodString;
        extension: z.ZodOptional<z.ZodUnknown>;
    }, z.core.$strip>>>;
}, z.core.$strip>;
declare const userSchema: z.ZodObject<{
    'client-certificate': z.ZodOptional<z.ZodString>;
    'client-certificate-data': z.ZodOptional<z.ZodString>;
    'client-key': z.ZodOptional<z.ZodString>;
    'client-key-data': z.ZodOptional<z.ZodString>;
    token: z.ZodOptional<z.ZodString>;
    tokenFile: z.ZodOptional<z.ZodString>;
    username: z.ZodOptional<z.ZodString>;
    password: z.ZodOptional<z.ZodString>;
    as: z.ZodOptional<z.ZodString>;
    'as-uid': z.ZodOptional<z.ZodString>;
    'as-groups': z.ZodOptional<z.ZodArray<z.ZodString>>;
    'as-user-extra': z.ZodOptional<z.ZodRecord<z.ZodString, z.ZodArray<z.ZodString>>>;
    'auth-provider': z.ZodOptional<z.ZodObject<{
        name: z.ZodString;
        config: z.ZodOptional<z.ZodRecord<z.ZodString, z.ZodString>>;
    }, z.core.$strip>>;
    exec: z.ZodOptional<z.ZodObject<{
        apiVersion: z.ZodDefault<z.ZodString>;
        command: z.ZodDefault<z.ZodString>;
        args: z.ZodOptional<z.ZodArray<z.ZodString>>;
        env: z.ZodOptional<z.ZodArray<z.ZodObject<{
            name: z.ZodString;
            value: z.ZodDefault<z.ZodString>;
        }, z.core.$strip>>>;
        interactiveMode: z.ZodOptional<z.ZodString>;
        provideClusterInfo: z.ZodOptional<z.ZodBoolean>;
    }, z.core.$strip>>;
}, z.core.$strip>;
export interface Connection {
    cluster: z.output<typeof clusterSchema> & {
        server: string;
    };
    user: z.output<typeof userSchema>;
    origin: string;
}
export declare function resolveKubeconfig(choice: {
    kubeconfig?: string;
    context?: string;
}, env?: NodeJS.ProcessEnv): Connection;
export declare function resolveUntrustedKubeconfig(text: string, origin: string, env?: NodeJS.ProcessEnv): Connection;
export declare function toKubeconfig({ cluster, user }: Pick<Connection, 'cluster' | 'user'>): string;
export {};
