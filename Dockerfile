FROM python:3.13-slim

# The fonts draw Chinese and Arabic system names in PDF figures; WordNet serves METEOR.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends fonts-noto-cjk fonts-noto-core wordnet-base \
    && rm -rf /var/lib/apt/lists/*

COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt '/source[container]' \
    && rm -rf /source \
    && useradd --create-home evalhub \
    && install --directory --owner evalhub /data

USER evalhub
ENV EVALHUB_HOME=/data
VOLUME /data
EXPOSE 8000
CMD ["sh", "-c", "evalhub migrate && exec gunicorn evalhub.wsgi --bind 0.0.0.0:8000 --workers 2 --threads 8 --keep-alive 75"]
