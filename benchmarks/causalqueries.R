# Rscript causalqueries.R JOB.json: fits one model with CausalQueries, and prints JSON with the CPU
# seconds of the fit (warm-up included) and each query's mean, its error and its effective draws.
suppressMessages(library(CausalQueries))
job <- jsonlite::read_json(commandArgs(TRUE)[1], simplifyVector = TRUE)
set.seed(job$seed)

quietly <- function(code) suppressWarnings(suppressMessages(code))
model <- quietly(make_model(job$graph))
for (statement in job$ruled_out) model <- quietly(set_restrictions(model, statement))
model$parameters_df$priors <- job$alpha

patterns <- as.data.frame(lapply(job$patterns, function(levels) ifelse(levels < 0, NA, levels)))
events <- collapse_data(patterns[rep(seq_along(job$counts), job$counts), ], model)
seconds <- system.time(
  fit <- quietly(update_model(
    model, events, data_type = "compact", chains = 4, warmup = 1000, iter = 2500, cores = 1,
    refresh = 0, keep_type_distribution = FALSE, keep_fit = TRUE
  ))
)[["user.self"]]

draws <- as.array(fit$stan_objects$stanfit, pars = "lambdas") # [draw, chain, share]
logs <- log(pmax(matrix(draws, ncol = dim(draws)[3]), 1e-300))
uses <- as.matrix(grab(model, "parameter_matrix")) # [share, causal type]
at_types <- function(text) as.numeric(get_query_types(model, text)$types)

estimate <- function(text) {
  sides <- strsplit(text, ":|:", fixed = TRUE)[[1]]
  given <- if (length(sides) > 1) at_types(sides[2]) else rep(1, ncol(uses))
  columns <- cbind(at_types(sides[1]) * given, given)
  sums <- 0
  for (some in split(seq_len(ncol(uses)), seq_len(ncol(uses)) %/% 2000)) {
    sums <- sums + exp(logs %*% uses[, some, drop = FALSE]) %*% columns[some, , drop = FALSE]
  }
  values <- matrix(sums[, 1] / sums[, 2], nrow = dim(draws)[1])
  list(mean = mean(values), mcse = posterior::mcse_mean(values), ess = posterior::ess_bulk(values))
}
result <- list(seconds = seconds, estimates = lapply(job$queries, estimate))
cat(jsonlite::toJSON(result, digits = 8, auto_unbox = TRUE), "\n", sep = "")
