# The proxy alone. It holds no model server, so give it --backend-url.
# It listens beyond loopback, so with a backend key it also needs keys for its callers (LLMEND_API_KEY), or --no-auth.

FROM node:22-bookworm AS build
COPY --from=rust:1-bookworm /usr/local/cargo /usr/local/cargo
COPY --from=rust:1-bookworm /usr/local/rustup /usr/local/rustup
ENV CARGO_HOME=/usr/local/cargo RUSTUP_HOME=/usr/local/rustup PATH=/usr/local/cargo/bin:$PATH
WORKDIR /source
COPY . .
RUN npm ci --ignore-scripts && npm run build -- --full-only

FROM node:22-bookworm-slim
WORKDIR /app
COPY --from=build /source/package.json /source/LICENSE ./
COPY --from=build /source/pkg ./pkg
USER node
EXPOSE 8081
HEALTHCHECK --interval=10s --timeout=5s CMD ["node", "-e", "fetch('http://127.0.0.1:8081/llmend/health').then((r) => process.exit(r.ok ? 0 : 1), () => process.exit(1))"]
ENTRYPOINT ["node", "pkg/cli.js", "proxy", "--host", "0.0.0.0", "--port", "8081"]
