import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.custom.CustomAnalyzer;
import org.apache.lucene.index.memory.MemoryIndex;
import org.apache.lucene.queryparser.classic.QueryParser;
import org.apache.lucene.search.Query;

/** Reads lines of a title, a tab and a text; an empty line; and queries. Prints for each query which texts it finds. */
public class Matches {
    static Analyzer analyzer(boolean keepsUnstemmed) throws Exception {
        CustomAnalyzer.Builder builder = CustomAnalyzer.builder()
            .addCharFilter("patternReplace", "pattern", "(?<=\\p{L})[.:](?=\\p{L})|_", "replacement", " ")
            .withTokenizer("standard").addTokenFilter("englishPossessive")
            .addTokenFilter("lowercase").addTokenFilter("asciiFolding");
        if (keepsUnstemmed) builder.addTokenFilter("keywordRepeat");
        return builder.addTokenFilter("snowballPorter", "language", "English").build();
    }

    public static void main(String[] arguments) throws Exception {
        Analyzer analyzer = analyzer(true), forQueries = analyzer(false);
        List<String> lines = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8)).lines().toList();
        List<String> documents = lines.subList(0, lines.indexOf(""));
        for (String written : lines.subList(documents.size() + 1, lines.size())) {
            Query query = new QueryParser("all", forQueries).parse(written);
            for (String document : documents) {
                String[] fields = document.split("\t");
                MemoryIndex index = new MemoryIndex();
                index.addField("title", fields[0], analyzer);
                index.addField("text", fields[1], analyzer);
                index.addField("all", String.join(" zzz ", fields), analyzer);
                System.out.print(index.search(query) > 0 ? 1 : 0);
            }
            System.out.println();
        }
    }
}
