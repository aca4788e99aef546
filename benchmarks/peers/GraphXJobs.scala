// GraphX, file to file. Arguments: INPUT OUTPUT_FOLDER SOURCE JOB...
import scala.collection.mutable.ArrayBuilder

import org.apache.spark.{HashPartitioner, SparkConf, SparkContext}
import org.apache.spark.graphx._
import org.apache.spark.graphx.lib.TriangleCount
import org.apache.spark.rdd.RDD

object GraphXJobs {
  def timed[T](phase: String)(work: => T): T = {
    val began = System.nanoTime
    val result = work
    println(s"""{"seconds": {"$phase": ${(System.nanoTime - began) / 1e9}}}""")
    result
  }

  def ready[V, E](graph: Graph[V, E]): Graph[V, E] = {
    graph.cache().edges.count()
    graph.vertices.count()
    graph
  }

  // Graph.partitionBy would shuffle an object for each edge. Packed arrays are much faster.
  def bySource(edges: RDD[Edge[Int]], parts: Int): RDD[Edge[Int]] =
    edges
      .mapPartitions { some =>
        val packed = Array.fill(parts)(new ArrayBuilder.ofLong)
        for (edge <- some) packed((edge.srcId % parts).toInt) += edge.srcId += edge.dstId += edge.attr
        packed.iterator.zipWithIndex.map { case (values, part) => (part, values.result()) }
      }
      .partitionBy(new HashPartitioner(parts))
      .flatMap { case (_, v) => Iterator.range(0, v.length, 3).map(i => Edge(v(i), v(i + 1), v(i + 2).toInt)) }

  def distances(graph: Graph[Int, Int], source: Long, weighted: Boolean): RDD[(Long, String)] =
    graph
      .mapVertices((id, _) => if (id == source) 0.0 else Double.PositiveInfinity)
      .pregel(Double.PositiveInfinity, activeDirection = EdgeDirection.Out)(
        (_, known, offer) => math.min(known, offer),
        edge => {
          val offer = edge.srcAttr + (if (weighted) edge.attr else 1)
          if (offer < edge.dstAttr) Iterator((edge.dstId, offer)) else Iterator.empty
        },
        math.min(_, _))
      .vertices.map { case (id, d) => (id, if (d.isInfinite) "" else d.toString) }

  def main(args: Array[String]): Unit = {
    val Array(input, output, source) = args.take(3)
    val jobs = args.drop(3)
    val conf = new SparkConf()
    GraphXUtils.registerKryoClasses(conf)
    val context = new SparkContext(conf)
    val parts = context.defaultParallelism

    // Repeated rows are dropped only where they would change the answer.
    val graph = timed("load") {
      val needsDistinct = jobs.contains("degrees") || jobs.contains("pagerank")
      lazy val edges = context.textFile(input, parts).map { line =>
        val cells = line.split(' ')
        Edge(cells(0).toLong, cells(1).toLong, if (cells.length > 2) cells(2).toInt else 1)
      }
      ready(
        if (needsDistinct) Graph.fromEdges(bySource(edges, 4 * parts), 1).groupEdges(math.min)
        else if (jobs.contains("dijkstra")) Graph.fromEdges(edges.coalesce(parts), 1)
        else GraphLoader.edgeListFile(context, input, false, parts))
    }

    for (job <- jobs) {
      val rows = timed("compute") {
        val result: RDD[(Long, String)] = job match {
          case "degrees" => graph.degrees.map { case (id, n) => (id, n.toString) }
          case "separation" => distances(graph, source.toLong, weighted = false)
          case "dijkstra" => distances(graph, source.toLong, weighted = true)
          case "pagerank" => graph.staticPageRank(20).vertices.map { case (id, r) => (id, r.toString) }
          case "components" => graph.connectedComponents().vertices.map { case (id, c) => (id, c.toString) }
          case "triangles" => TriangleCount.run(graph).vertices.map { case (id, n) => (id, n.toString) }
        }
        result.count()
        result
      }
      timed("write")(rows.map { case (id, value) => s"$id\t$value" }.saveAsTextFile(s"$output/$job"))
    }
    context.stop()
  }
}
