// Tags texts from Node: node examples/client.js HOST:PORT TEXT...
const path = require("node:path");
const grpc = require("@grpc/grpc-js");
const loader = require("@grpc/proto-loader");

const proto = loader.loadSync(path.join(__dirname, "../protos/taxorule/v1/tagger.proto"), { defaults: true });
const { TaggerService } = grpc.loadPackageDefinition(proto).taxorule.v1;
const [address, ...texts] = process.argv.slice(2);

const client = new TaggerService(address, grpc.credentials.createInsecure(), {
  "grpc.service_config": JSON.stringify({ loadBalancingConfig: [{ round_robin: {} }] }),
});
const documents = texts.map((text, i) => ({ id: String(i), text }));
client.TagBatch({ documents }, { deadline: Date.now() + 5000 }, (error, response) => {
  client.close();
  if (error) throw error;
  for (const { id, tags } of response.results) {
    console.log(id, tags.map((tag) => `${tag.category} ${tag.score}`).join(", "));
  }
});
